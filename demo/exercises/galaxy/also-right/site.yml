- hosts: web
  become: true
  gather_facts: false
  tasks:
    - import_role: name=banner
