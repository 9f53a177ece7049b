- name: Release node by node
  hosts: web
  become: true
  gather_facts: false
  serial: 1
  vars: {policy: serial}
  tasks:
    - ansible.builtin.import_tasks: release.yml
