- name: The shop runs as a service
  hosts: web
  become: true
  gather_facts: false
  tasks: []
