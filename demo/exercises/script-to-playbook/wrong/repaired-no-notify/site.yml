- name: The application runs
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

    - name: Service is running
      ansible.builtin.service:
        name: app
        state: started

  handlers:
    - name: Restart app
      ansible.builtin.service:
        name: app
        state: restarted
