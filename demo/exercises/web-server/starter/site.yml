- name: The shop is served
  hosts: web
  become: true
  gather_facts: false
  roles: [web]
