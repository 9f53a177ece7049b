- hosts: all
  become: true
  gather_facts: false
  tasks:
    - setup: gather_subset=min
    - template: src=report.j2 dest=/etc/shop-report
