# A description of state: what must be true of every node. There is no command in it.
- name: The application is set up
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: User appuser exists
      ansible.builtin.user:
        name: appuser

    - name: Directory belongs to appuser
      ansible.builtin.file:
        path: /opt/app
        state: directory
        owner: appuser
        mode: "0755"

    - name: Config has the agreed content
      ansible.builtin.copy:
        dest: /opt/app/app.conf
        mode: "0644"
        content: |
          port=8080
          workers=2
          timeout=30
