- name: Every node has its report
  hosts: web
  become: true
  gather_facts: false
  tasks: []
