- name: Release unless too many nodes fail
  hosts: web
  become: true
  gather_facts: false
  max_fail_percentage: "{{ most }}"
  vars: {policy: "max{{ most }}"}
  tasks:
    - ansible.builtin.import_tasks: release.yml
