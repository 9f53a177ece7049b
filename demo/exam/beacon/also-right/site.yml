- hosts: web
  become: true
  vars: {beacon_text: Shop}
  tasks:
    - include_role: name=beacon
