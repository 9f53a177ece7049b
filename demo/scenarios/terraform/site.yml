- name: Each node knows its role
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Role is written down
      ansible.builtin.copy:
        dest: /etc/role
        content: "{{ role }}\n"
        mode: "0644"
