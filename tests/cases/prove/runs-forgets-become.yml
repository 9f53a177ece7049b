# lab prove --light
- hosts: all
  gather_facts: false
  tasks:
    - {name: account, user: {name: bob}}
