- name: Restart shop
  ansible.builtin.service:
    name: shop
    state: restarted

- name: The server passes its self-test
  ansible.builtin.command: shop-selftest
  changed_when: false
  listen: Restart shop
