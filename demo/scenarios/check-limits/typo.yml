- name: A module name is mistyped
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Greeting has the agreed text
      ansible.builtin.cpoy:
        dest: /etc/motd
        content: "welcome\n"
