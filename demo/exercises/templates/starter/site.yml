- name: The shop has its catalogue
  hosts: web
  become: true
  gather_facts: false
  tasks: []
