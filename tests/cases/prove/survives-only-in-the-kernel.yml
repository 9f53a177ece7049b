# lab prove --thorough --skip dry_run --skip idempotent --skip heals --skip resumes
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: units
      copy: {dest: "/etc/systemd/system/{{ item.key }}", content: "{{ item.value }}"}
      loop: "{{ units | dict2items }}"
      vars:
        units:
          shop.service: "[Service]\nExecStart=/bin/sleep infinity\n"
          backup.service: "[Service]\nType=oneshot\nExecStart=/bin/true\n"
          backup.timer: "[Timer]\nOnCalendar=yearly\n[Install]\nWantedBy=timers.target\n"
    - name: init script
      copy:
        dest: /etc/init.d/old
        mode: "0755"
        content: |
          #!/bin/sh
          ### BEGIN INIT INFO
          # Provides: old
          # Default-Start: 2 3 4 5
          # Default-Stop: 0 1 6
          ### END INIT INFO
          [ "$1" = start ] && mkdir /opt/old.lock || exit 0
          sleep infinity > /dev/null 2>&1 &
    - {name: shop, systemd: {name: shop, state: started, enabled: true, daemon_reload: true}}
    - {name: old, service: {name: old, state: started, enabled: true}}
    - {name: timer, systemd: {name: backup.timer, state: started}}
    - {name: by hand, shell: "nohup socat -u UDP-RECV:5140 /dev/null > /dev/null 2>&1 &"}
    - {name: rule, iptables: {chain: INPUT, protocol: tcp, destination_port: 23, jump: DROP}}
    - {name: forward, command: sysctl -w net.ipv4.ip_forward=1}
