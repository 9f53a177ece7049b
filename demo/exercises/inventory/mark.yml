- name: Every node knows its groups
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: The groups are written down
      ansible.builtin.copy:
        dest: /etc/shop-groups
        content: "{{ group_names | join(' ') }}\n"
        mode: "0644"
