- name: The shop has its price list
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Bread has its price
      price:
        product: bread
        cents: "{{ bread_cents }}"
