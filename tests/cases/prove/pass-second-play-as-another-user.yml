# lab prove --light --skip dry_run --skip heals
- hosts: all
  become: true
  gather_facts: false
  remote_user: admin
  tasks:
    - {name: account, user: {name: deploy, shell: /bin/sh}}
    - {name: first user, user: {name: admin, shell: /bin/sh}}
- hosts: all
  gather_facts: false
  remote_user: deploy
  tasks:
    - {name: own file, copy: {dest: /home/deploy/app.conf, content: "a=1\n"}}
