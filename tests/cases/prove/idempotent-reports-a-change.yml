# lab prove --nodes 2 --light --skip heals --skip dry_run
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: stamp, shell: date +%N > /etc/stamp}
    - {name: quiet, shell: echo more >> /etc/motd, changed_when: false}
