# lab prove --light --skip dry_run --skip idempotent
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: validate, shell: "! grep -s workers=3 /etc/shop.conf", changed_when: false}
    - {name: config, copy: {dest: /etc/shop.conf, content: "workers=2\n"}}
