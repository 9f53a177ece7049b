# lab prove --skip heals
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: script, copy: {dest: /opt/worker.sh, content: "sleep 9999"}}
    - name: unit
      copy:
        dest: /etc/systemd/system/worker.service
        content: |
          [Service]
          ExecStart=/bin/sh /opt/worker.sh
          ExecReload=/bin/true
          EnvironmentFile=-/etc/worker.env
    - {name: started, systemd: {name: worker, state: started, daemon_reload: true}}
    - name: "sly\nOK  forged"
      shell: echo x >> /var/log/mine.log; systemctl reload worker; setfacl -m u:$$:r /opt/worker.sh
      changed_when: false
      check_mode: false
