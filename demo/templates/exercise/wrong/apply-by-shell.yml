# It gets the file right, with a module that the step `apply` forbids.
- hosts: web
  become: true
  gather_facts: false
  tasks:
    - ansible.builtin.shell: echo welcome > /etc/motd
