- name: The shop has its database
  hosts: web
  become: true
  gather_facts: false
  tasks: []
