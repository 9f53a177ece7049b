- hosts: db
  become: true
  gather_facts: false
  tasks:
    - file: path=/srv/backups state=directory
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - file:
        path: /srv/sale.txt
        state: "{{ (inventory_hostname in groups.web and sale == 'true') | ternary('touch', 'absent') }}"
        access_time: preserve
        modification_time: preserve
