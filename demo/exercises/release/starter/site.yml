- name: The chosen release is live
  hosts: web
  become: true
  gather_facts: false
  tasks: []
