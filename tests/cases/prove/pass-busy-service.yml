# lab prove --skip heals
# The service writes all the time, starts before its settings are there, and is not enabled.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: script
      copy: {dest: /opt/worker.sh, content: "while :; do date >> /var/log/worker.log; sleep 0.3; done"}
    - name: unit
      copy:
        dest: /etc/systemd/system/worker.service
        content: |
          [Service]
          ExecStart=/bin/sh /opt/worker.sh
          ExecReload=/bin/true
          EnvironmentFile=-/etc/worker.env
    - {name: started, systemd: {name: worker, state: started, daemon_reload: true}}
    - {name: settings, copy: {dest: /etc/worker.env, content: "A=1", mode: 644}}
    - {name: read, command: tail -1 /var/log/worker.log, changed_when: false}
    - {name: sorted, group_by: {key: busy}}
    - {name: left out, ping: , when: false}
