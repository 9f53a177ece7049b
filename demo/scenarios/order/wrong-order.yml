- name: The directory comes before its owner
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Directory belongs to appuser
      ansible.builtin.file:
        path: /opt/app
        state: directory
        owner: appuser
        mode: "0755"

    - name: User appuser exists
      ansible.builtin.user:
        name: appuser

    - name: Config has the agreed content
      ansible.builtin.copy:
        dest: /opt/app/app.conf
        mode: "0644"
        content: |
          port=8080
          workers=2
          timeout=30
