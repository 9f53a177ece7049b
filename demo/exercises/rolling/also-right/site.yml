- hosts: all
  become: true
  gather_facts: false
  serial: 34%
  max_fail_percentage: 0
  tasks:
    - lineinfile: path=/srv/shop/version regexp=. line={{ shop_version }}
      notify: check
  handlers:
    - {name: check, shell: shop-health}
