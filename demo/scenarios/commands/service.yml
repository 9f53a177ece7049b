- name: The service restarts only when its config changes
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Service is installed
      ansible.builtin.copy:
        dest: /etc/init.d/app
        # Without the carriage returns that an editor on Windows may have added.
        content: "{{ lookup('file', '../../app-service.sh').splitlines() | join('\n') }}\n"
        mode: "0755"

    - name: Directory exists
      ansible.builtin.file:
        path: /opt/app
        state: directory
        mode: "0755"

    - name: Config has the agreed content
      ansible.builtin.copy:
        dest: /opt/app/app.conf
        mode: "0644"
        content: |
          port=8080
          workers=2
          timeout=30
      notify: Restart app

  handlers:
    - name: Restart app
      ansible.builtin.sysvinit:
        name: app
        state: restarted
