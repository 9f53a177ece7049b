- name: Each node has what its role and its flag call for
  hosts: all
  become: true
  gather_facts: false
  tasks: []
