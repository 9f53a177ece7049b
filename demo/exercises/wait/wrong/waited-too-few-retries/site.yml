- name: The shop is updated
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: The version is installed
      ansible.builtin.copy:
        dest: /srv/shop/version
        content: "{{ shop_version }}\n"
        mode: "0644"
      notify: Restart the shop

    - name: A pending restart happens now
      ansible.builtin.meta: flush_handlers

    - name: The shop is ready
      ansible.builtin.uri:
        url: http://127.0.0.1:8000
      register: page
      until: page.status == 200
      retries: 2
      delay: 1

    - name: The version is announced
      ansible.builtin.command: shop-announce
      register: announcement
      changed_when: "'Announced' in announcement.stdout"

  handlers:
    - name: Restart the shop
      ansible.builtin.service:
        name: shop
        state: restarted
