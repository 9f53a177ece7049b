# lab prove --nodes 3 --skip dry_run --skip idempotent
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: account, user: {name: shop}}
    - {name: folder, file: {path: /srv/shop, state: directory, owner: shop, group: shop}}
    - {name: config, copy: {dest: /etc/shop.conf, content: "workers=2\n", mode: "0640"}}
    - {name: banner, copy: {dest: /etc/banner, content: "Welcome\n"}}
    - {name: member, user: {name: www-data, groups: [adm], append: true}}
    - {name: job, cron: {name: tidy, minute: "0", hour: "0", day: "31", month: "2", job: /bin/true}}
    - {name: tool, apt: {name: [tree, sudo]}}
    - {name: sshd, lineinfile: {path: /etc/ssh/sshd_config, regexp: ^X11Forw, line: X11Forwarding no}}
    - name: unit
      copy:
        dest: /etc/systemd/system/worker.service
        content: "[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n"
    - {name: service, systemd: {name: worker, state: started, enabled: true, daemon_reload: true}}
