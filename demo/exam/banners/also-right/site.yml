- hosts: db
  gather_facts: false
  tasks:
    - set_fact: {kind: db, title: Database}

- hosts: web:!db
  gather_facts: false
  tasks:
    - set_fact: {kind: web, title: Web server}

- hosts: all
  become: true
  gather_facts: false
  tasks:
    - copy:
        dest: /etc/motd
        content: "{{ title | default('Spare server') }} of {{ shop_name }}"
    - replace:
        path: /etc/shop/agent.conf
        regexp: ^role=.*$
        replace: role={{ kind | default('spare') }}
    - file:
        path: /etc/shop/no-deploy
        state: "{{ 'touch' if inventory_hostname in groups.db else 'absent' }}"
        access_time: preserve
        modification_time: preserve
