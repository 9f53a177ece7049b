- name: The application is set up
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Config has the agreed content
      ansible.builtin.copy:
        dest: /etc/app.conf
        content: "workers=8\n"
        mode: "0644"

    - name: Debugging is switched on
      ansible.builtin.copy:
        dest: /etc/app-debug.conf
        content: "debug=yes\n"
        mode: "0644"
