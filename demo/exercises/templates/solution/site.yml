- name: The shop has its catalogue
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: The price list is rendered
      ansible.builtin.template:
        src: prices.txt.j2
        dest: /srv/prices.txt
        mode: "0644"

    - name: The settings are rendered
      ansible.builtin.template:
        src: shop.json.j2
        dest: /srv/shop.json
        mode: "0644"
