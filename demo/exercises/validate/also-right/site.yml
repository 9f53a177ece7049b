- hosts: web
  become: true
  gather_facts: false
  tasks:
    - lineinfile: path=/etc/shop.conf regexp=^workers= line=workers={{ shop_workers }} validate="shop-check %s"
      register: config
    - service: name=shop state=restarted
      when: config is changed
