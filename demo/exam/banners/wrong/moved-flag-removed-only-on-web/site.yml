- name: Every host says what it is
  hosts: all
  become: true
  gather_facts: false
  vars:
    kind: "{{ 'db' if 'db' in group_names else 'web' if 'web' in group_names else 'spare' }}"
    titles:
      db: Database
      web: Web server
      spare: Spare server
  tasks:
    - name: The banner is written
      ansible.builtin.copy:
        dest: /etc/motd
        content: "{{ titles[kind] }} of {{ shop_name }}\n"
        mode: "0644"

    - name: The agent knows the kind
      ansible.builtin.lineinfile:
        path: /etc/shop/agent.conf
        regexp: ^role=
        line: role={{ kind }}

    - name: A database has the flag
      ansible.builtin.copy:
        dest: /etc/shop/no-deploy
        content: ""
        mode: "0644"
      when: kind == 'db'

    - name: Other hosts have no flag
      ansible.builtin.file:
        path: /etc/shop/no-deploy
        state: absent
      when: kind == 'web'
