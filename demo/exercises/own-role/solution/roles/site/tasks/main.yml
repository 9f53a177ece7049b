- name: The site has its directory
  ansible.builtin.file:
    path: /srv/www/{{ site_name }}
    state: directory
    mode: "0755"

- name: The site has its page
  ansible.builtin.copy:
    dest: /srv/www/{{ site_name }}/index.html
    content: "{{ site_name }}: {{ site_greeting }}\n"
    mode: "0644"
