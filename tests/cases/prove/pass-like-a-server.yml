# lab prove --thorough --skip dry_run --skip idempotent --skip heals --skip resumes
- hosts: all
  become: true
  tasks:
    - name: root is mounted
      assert: {that: "'/' in ansible_facts.mounts | map(attribute='mount')"}
    - {name: pack, command: tar -cJf /opt/pages.tar.xz -C /etc issue}
    - {name: unpack, unarchive: {src: /opt/pages.tar.xz, dest: /srv, remote_src: true}}
    - name: files
      copy: {dest: "/etc/{{ item.key }}", content: "{{ item.value }}"}
      loop: "{{ files | dict2items }}"
      vars:
        files:
          sysctl.d/router.conf: "net.ipv4.ip_forward=1\n"
          nftables.conf: |
            flush ruleset
            table inet f { chain i { type filter hook input priority 0; tcp dport 23 drop; }; }
          systemd/system/log.service: |
            [Service]
            ExecStart=socat -u UDP-RECV:5140 /dev/null
            [Install]
            WantedBy=multi-user.target
          systemd/system/backup.service: "[Service]\nType=oneshot\nExecStart=/bin/true\n"
          systemd/system/backup.timer: "[Timer]\nOnCalendar=yearly\n[Install]\nWantedBy=timers.target\n"
    - {name: forward, command: sysctl -p /etc/sysctl.d/router.conf}
    - name: start
      systemd: {name: "{{ item }}", state: started, enabled: true, daemon_reload: true}
      loop: [nftables, log, backup.timer]
    - {name: names resolve, command: "host -t a -W 2 {{ inventory_hostname }}"}
    - name: in the background
      command: sleep 1
      async: 30
      poll: 0
      delegate_to: "{{ ansible_facts.default_ipv4.address }}"
