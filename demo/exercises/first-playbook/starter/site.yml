- name: The shop is set up
  hosts: web
  become: true
  gather_facts: false
  tasks: []
