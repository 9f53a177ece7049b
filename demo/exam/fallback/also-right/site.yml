- hosts: all
  become: true
  gather_facts: false
  tasks:
    - fail: msg="The version is no whole number."
      when: not (shop_version | string).isdigit()
    - command: test -e /var/lib/shop/frozen
      register: frozen
      failed_when: false
      changed_when: false
    - copy: dest=/var/lib/shop/maintenance content=""
      when: frozen.rc != 0
    - shell: shop-upgrade {{ shop_version }}
      register: upgrade
      ignore_errors: true
      when: frozen.rc != 0
    - command: shop-rollback
      when: upgrade is failed
    - file: path=/var/lib/shop/maintenance state=absent
    - copy:
        dest: /var/lib/shop/status
        content: "{{ 'frozen' if upgrade is skipped else 'rolled back' if upgrade is failed else 'upgraded to ' ~ shop_version }}"
