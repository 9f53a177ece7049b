- name: Release with the defaults
  hosts: web
  become: true
  gather_facts: false
  vars: {policy: default}
  tasks:
    - ansible.builtin.import_tasks: release.yml
