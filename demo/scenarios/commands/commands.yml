- name: Three commands, each adding a line to its own file
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Bare command
      ansible.builtin.shell: echo ran >> /var/log/bare

    - name: Command with creates
      ansible.builtin.shell:
        cmd: echo ran >> /var/log/guarded
        creates: /var/log/guarded

    - name: Command with changed_when
      ansible.builtin.shell: echo ran >> /var/log/silenced
      changed_when: false
