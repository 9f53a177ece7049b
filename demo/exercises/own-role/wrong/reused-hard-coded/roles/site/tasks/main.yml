- name: The site has its directory
  ansible.builtin.file:
    path: /srv/www/{{ item }}
    state: directory
    mode: "0755"
  loop: [shop, outlet]

- name: The site has its page
  ansible.builtin.copy:
    dest: /srv/www/{{ item }}/index.html
    content: "{{ item }}: {{ site_greeting }}\n"
    mode: "0644"
  loop: [shop, outlet]
