- name: The database is ready for the new version
  hosts: web
  gather_facts: false
  tasks:
    - name: The database is migrated
      ansible.builtin.command: shop-migrate {{ shop_version }}
      register: migration
      changed_when: "'Migrated' in migration.stdout"
      run_once: true

- name: The shop is updated
  hosts: web
  become: true
  gather_facts: false
  serial: 1
  tasks:
    - name: The version is installed
      ansible.builtin.copy:
        dest: /srv/shop/version
        content: "{{ shop_version }}\n"
        mode: "0644"
      notify:
        - Take the node out of the pool
        - Restart the shop
        - Put the node back into the pool

  handlers:
    - name: Take the node out of the pool
      ansible.builtin.command: balancer out {{ inventory_hostname }}
      delegate_to: balancer
      changed_when: true

    - name: Restart the shop
      ansible.builtin.service:
        name: shop
        state: restarted

    - name: Put the node back into the pool
      ansible.builtin.command: balancer in {{ inventory_hostname }}
      delegate_to: balancer
      changed_when: true
