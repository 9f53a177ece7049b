- hosts: web
  become: true
  gather_facts: false
  tasks:
    - stat: path=/var/lib/shop/orders.db
      register: database
    - shell: shop-init
      when: not database.stat.exists
    - shell: shop-version
      register: answer
      changed_when: answer.rc != 0
    - lineinfile: path=/etc/shop-version regexp=. line={{ answer.stdout_lines[0] }} create=yes
