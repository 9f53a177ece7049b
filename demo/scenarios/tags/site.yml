- name: Only the tagged part has ever been run
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Config has the agreed content
      ansible.builtin.copy:
        dest: /etc/app.conf
        content: "workers=2\n"
        mode: "0644"
      tags: config

    - name: Account of the service exists
      ansible.builtin.user:
        name: appuser
        group: operators  # Nothing creates this group.
      tags: setup
