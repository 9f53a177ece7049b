- name: A task needs what a command makes
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Notice has the agreed text
      ansible.builtin.copy:
        dest: /etc/notice
        content: "managed by Ansible\n"
        mode: "0644"

    - name: Generate the settings
      ansible.builtin.shell: echo mode=test > /etc/generated.conf

    - name: Settings are for production
      ansible.builtin.lineinfile:
        path: /etc/generated.conf
        regexp: ^mode=
        line: mode=production
