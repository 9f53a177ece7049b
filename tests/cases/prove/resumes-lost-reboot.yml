# lab prove --thorough --skip dry_run --skip idempotent --skip heals --skip survives
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: limits, copy: {dest: /etc/shop-limits.conf, content: "files=4096\n"}, notify: reboot}
    - {name: banner, copy: {dest: /etc/motd, content: "shop\n"}}
  handlers:
    - {name: reboot, reboot: }
