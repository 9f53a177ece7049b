- name: The staff can log in
  hosts: web
  become: true
  gather_facts: false
  tasks: []
