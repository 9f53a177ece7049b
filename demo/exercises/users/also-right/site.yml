- hosts: web
  become: true
  gather_facts: false
  tasks:
    - group: name=shop
    - lineinfile: {path: /etc/sudoers.d/shop, line: "%shop ALL=(ALL) NOPASSWD: ALL", create: true, mode: "0440"}
    - include_tasks: account.yml
      with_items: "{{ shop_staff }}"
