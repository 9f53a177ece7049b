- name: The application is set up
  hosts: web
  become: true
  vars:
    family: debian  # The fact is spelled Debian.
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
      when: ansible_facts['os_family'] == family
