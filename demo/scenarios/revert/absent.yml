- name: The application is set up
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Config has the agreed content
      ansible.builtin.copy:
        dest: /etc/app.conf
        content: "workers=2\n"
        mode: "0644"

    - name: Debugging is switched off
      ansible.builtin.file:
        path: /etc/app-debug.conf
        state: absent
