- name: Both sites are published
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: The shop has its directory
      ansible.builtin.file:
        path: /srv/www/shop
        state: directory
        mode: "0755"

    - name: The shop has its page
      ansible.builtin.copy:
        dest: /srv/www/shop/index.html
        content: "shop: Welcome\n"
        mode: "0644"

    - name: The outlet has its directory
      ansible.builtin.file:
        path: /srv/www/outlet
        state: directory
        mode: "0755"

    - name: The outlet has its page
      ansible.builtin.copy:
        dest: /srv/www/outlet/index.html
        content: "outlet: Welcome\n"
        mode: "0644"
