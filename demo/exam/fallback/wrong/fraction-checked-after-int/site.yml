- name: The shop is upgraded where it can be
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: The version is a whole number
      ansible.builtin.assert:
        that: shop_version | int > 0

    - name: See whether the host is frozen
      ansible.builtin.stat:
        path: /var/lib/shop/frozen
      register: frozen

    - name: Upgrade, or go back
      when: not frozen.stat.exists
      block:
        - name: Begin the maintenance
          ansible.builtin.file:
            path: /var/lib/shop/maintenance
            state: touch
            mode: "0644"

        - name: Run the upgrade
          ansible.builtin.command: /usr/local/bin/shop-upgrade {{ shop_version }}
          changed_when: true

        - name: Note the success
          ansible.builtin.set_fact:
            outcome: upgraded to {{ shop_version }}
      rescue:
        - name: Run the rollback
          ansible.builtin.command: /usr/local/bin/shop-rollback
          changed_when: true

        - name: Note the failure
          ansible.builtin.set_fact:
            outcome: rolled back
      always:
        - name: End the maintenance
          ansible.builtin.file:
            path: /var/lib/shop/maintenance
            state: absent

    - name: The status is written
      ansible.builtin.copy:
        dest: /var/lib/shop/status
        content: "{{ outcome | default('frozen') }}\n"
        mode: "0644"
