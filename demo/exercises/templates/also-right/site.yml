- hosts: web
  become: true
  gather_facts: false
  tasks:
    - template: src={{ item }}.j2 dest=/srv/{{ item }}
      loop: [prices.txt, shop.json]
