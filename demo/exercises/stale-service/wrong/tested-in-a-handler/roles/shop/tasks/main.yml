- name: The config is written
  ansible.builtin.template:
    src: shop.conf.j2
    dest: /etc/shop.conf
    mode: "0644"
  notify: Restart shop
