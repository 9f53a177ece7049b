- name: Release unless any node fails
  hosts: web
  become: true
  gather_facts: false
  any_errors_fatal: true
  vars: {policy: fatal}
  tasks:
    - ansible.builtin.import_tasks: release.yml
