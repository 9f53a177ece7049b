- name: The application runs
  hosts: web
  become: true
  gather_facts: false
  tasks: []
