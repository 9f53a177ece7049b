- hosts: web
  become: true
  gather_facts: false
  tasks:
    - {command: readlink /srv/shop/current, register: old, changed_when: false}
    - file: src=/srv/shop/releases/{{ shop_version }} dest=/srv/shop/current state=link
    - {command: shop-health, register: health, changed_when: false, failed_when: false}
    - file: src={{ old.stdout }} dest=/srv/shop/current state=link
      when: health.rc != 0
    - assert: {that: health.rc == 0}
