- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: The unit is described
      ansible.builtin.copy:
        dest: /etc/systemd/system/worker.service
        content: |
          [Service]
          ExecStart=/bin/sleep infinity
          [Install]
          WantedBy=multi-user.target
    - name: It runs, now and after a boot
      ansible.builtin.systemd_service:
        name: worker
        state: started
        enabled: true
        daemon_reload: true
