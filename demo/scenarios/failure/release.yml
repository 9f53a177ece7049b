- name: Node is not under maintenance
  ansible.builtin.command: test ! -e /etc/maintenance
  changed_when: false

- name: New version is installed
  ansible.builtin.copy:
    dest: /opt/version-{{ policy }}
    content: "new\n"
    mode: "0644"
