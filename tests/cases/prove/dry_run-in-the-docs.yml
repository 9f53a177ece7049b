# lab prove --skip idempotent --skip heals
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Record the release
      ansible.builtin.shell: lsb_release -cs > /etc/release
      check_mode: false
