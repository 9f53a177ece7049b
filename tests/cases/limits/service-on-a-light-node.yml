# lab prove --light --skip dry_run
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: cron runs, service: {name: cron-daily, state: started}}
