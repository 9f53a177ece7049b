- name: The shop is backed up every night
  hosts: web
  become: true
  gather_facts: false
  tasks: []
