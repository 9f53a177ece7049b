- name: The shop is served
  hosts: web
  become: true
  gather_facts: false
  force_handlers: true
  roles: [web]
