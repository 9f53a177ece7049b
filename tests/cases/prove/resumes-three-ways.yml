# lab prove --thorough --nodes 3 --skip dry_run --skip idempotent --skip heals --skip survives
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: unit
      copy:
        dest: /etc/systemd/system/worker.service
        content: |
          [Service]
          RuntimeDirectory=shop
          ExecStart=/bin/sh -c 'cd /run/shop && exec sleep infinity'
          [Install]
          WantedBy=multi-user.target
    - {name: worker, systemd: {name: worker, state: started, enabled: true}}
    - {name: config, copy: {dest: /opt/shop.conf, content: "workers=2\n"}, notify: restart}
    - {name: list, copy: {dest: /opt/prices, content: "tea\n"}, register: prices}
    - {name: index, shell: sort /opt/prices > /opt/index, when: prices is changed}
    - {name: look, stat: {path: /opt/app}, register: app}
    - when: not app.stat.exists
      block:
        - {name: folder, file: {path: /opt/app, state: directory}}
        - {name: mode, file: {path: /opt/app, mode: "0700"}}
    - {name: key, shell: {cmd: date +%N > /opt/key, creates: /opt/key}}
  handlers:
    - {name: restart, systemd: {name: worker, state: restarted}}
