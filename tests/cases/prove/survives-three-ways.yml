# lab prove --thorough --skip dry_run --skip idempotent --skip heals
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: folder, file: {path: /run/shop, state: directory}}
    - name: unit
      copy:
        dest: /etc/systemd/system/worker.service
        content: |
          [Service]
          Type=simple
          ExecStart=/bin/sh -c 'cd /run/shop && exec sleep infinity'
          [Install]
          WantedBy=multi-user.target
    - {name: worker, systemd: {name: worker, state: started, enabled: true}}
    - name: other unit
      copy:
        dest: /etc/systemd/system/other.service
        content: "[Service]\nExecStart=/bin/sleep infinity\n"
    - {name: other, systemd: {name: other, state: started}}
    - {name: by hand, shell: "nohup python3 -m http.server 8000 > /dev/null 2>&1 &"}
    - {name: listening, wait_for: {port: 8000}}
    - {name: installer, copy: {dest: /tmp/install.sh, content: "true\n"}}
    - {name: install, command: sh /tmp/install.sh}
