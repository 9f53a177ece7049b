- hosts: web
  become: true
  gather_facts: false
  tasks:
    - template: src=db.j2 dest=/etc/shop-db.conf mode=u=rw,go=
      diff: false
