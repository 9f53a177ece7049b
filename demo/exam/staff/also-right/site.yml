- hosts: all
  become: true
  vars_files:
    - group_vars/all/staff.yml
    - group_vars/all/vault.yml
  vars:
    team: "{{ 'data' if 'db' in group_names else 'sales' }}"
  tasks:
    - user: name={{ item }} state=absent remove=yes force=yes
      with_items: "{{ departed }}"
    - group: name={{ item }}
      with_items: [sales, data]
    - user:
        name: "{{ item }}"
        groups: ["{{ team }}"]
        append: yes
        shell: /bin/bash
        password: "{{ staff_hashes.get(item) }}"
      with_items: "{{ staff | selectattr('team', 'eq', team) | map(attribute='name') }}"
      no_log: true
