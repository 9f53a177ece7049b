- name: Handlers run at the end of each batch
  hosts: web
  become: true
  gather_facts: false
  serial: "{{ batches | default('100%') }}"
  tasks:
    - name: Config has the new content
      ansible.builtin.copy:
        dest: /etc/{{ trial }}.conf
        content: "new\n"
        mode: "0644"
      notify: Restart

  handlers:
    - name: Restart
      # Stands in for a restart, and notes which nodes went down together.
      ansible.builtin.shell: echo {{ ansible_play_batch | join('+') }} >> /var/log/{{ trial }}
