- name: Reload nginx
  ansible.builtin.service:
    name: nginx
    state: restarted
