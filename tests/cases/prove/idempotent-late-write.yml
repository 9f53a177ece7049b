# lab prove --light --skip dry_run --skip heals
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: late, shell: sleep 3; date >> /opt/runs, async: 60, poll: 0, changed_when: false}
    - {meta: end_play}
    - {name: never reached, ping: }
    - {name: left out anyway, ping: , tags: notest}
