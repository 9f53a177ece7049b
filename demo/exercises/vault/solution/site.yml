- name: The shop knows its database password
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: The password is installed
      ansible.builtin.copy:
        dest: /etc/shop-db.conf
        content: "password={{ db_password }}\n"
        owner: root
        mode: "0600"
      no_log: true
