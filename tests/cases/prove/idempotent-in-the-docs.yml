# lab prove --skip dry_run --skip heals
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Set the limit
      ansible.builtin.shell: echo max_clients=200 >> /etc/limits.conf
      changed_when: false
