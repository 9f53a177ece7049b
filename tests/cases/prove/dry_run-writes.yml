# lab prove --light --skip heals
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: forced, copy: {dest: /etc/x, content: x}, check_mode: false}
