- name: The web server is installed
  ansible.builtin.apt:
    name: nginx
    cache_valid_time: 3600

- name: The shop has its config
  ansible.builtin.template:
    src: shop.conf.j2
    dest: /etc/nginx/conf.d/shop.conf
    mode: "0640"

- name: The web server runs, also after a restart
  ansible.builtin.service:
    name: nginx
    state: started
    enabled: true
