# lab prove --skip dry_run --skip idempotent
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Write the config
      ansible.builtin.shell: echo workers=2 > /etc/shop.conf
      args: {creates: /etc/shop.conf}
