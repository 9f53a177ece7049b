- name: A task opts out of the dry run
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Leave a mark
      ansible.builtin.shell: echo touched > /etc/mark
      check_mode: false
