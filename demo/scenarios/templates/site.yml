- name: The same values go into TOML in two ways
  hosts: web
  become: true
  gather_facts: false
  vars:
    debug_mode: false
    title: My shop
    paths: ['C:\data']
    icon: "\U0001F680"
    user: ansible
  tasks:
    - name: Templates are rendered
      ansible.builtin.template:
        src: "{{ item }}.toml.j2"
        dest: /etc/{{ item }}.toml
        mode: "0644"
      loop: "{{ files }}"
