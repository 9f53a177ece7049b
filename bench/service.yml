# It has a service to restart and a place to fail at, which the lesson's playbook lacks.
- hosts: all
  become: true
  gather_facts: false
  force_handlers: true
  tasks:
    - ansible.builtin.copy:
        dest: /etc/systemd/system/worker.service
        content: "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n"
    - ansible.builtin.copy: {dest: /etc/worker.conf, content: "workers=2\n"}
      notify: restart
    - ansible.builtin.systemd: {name: worker, state: started, enabled: true}
  handlers:
    - {name: restart, ansible.builtin.systemd: {name: worker, state: restarted}}
