- name: A failure comes between a change and its handler
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Config has the new content
      ansible.builtin.copy:
        dest: /etc/{{ trial }}.conf
        content: "new\n"
        mode: "0644"
      notify: Restart

    - name: Some later task
      ansible.builtin.command: test {{ inventory_hostname }} != {{ fails_on | default('none') }}
      changed_when: false

  handlers:
    - name: Restart
      ansible.builtin.shell: echo restarted >> /var/log/{{ trial }}
