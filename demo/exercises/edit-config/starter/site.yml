- name: The shared config has our settings
  hosts: web
  become: true
  gather_facts: false
  tasks: []
