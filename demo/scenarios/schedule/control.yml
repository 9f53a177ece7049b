- name: node1 is a control node
  hosts: node1
  gather_facts: false
  tasks:
    - name: It has a key of its own
      become: true
      ansible.builtin.user:
        name: student
        generate_ssh_key: true
        ssh_key_type: ed25519
      register: account

    - name: It has the playbook
      ansible.builtin.copy:
        src: ../../site.yml
        dest: ~/site.yml
        mode: "0644"

    - name: It has an inventory
      ansible.builtin.copy:
        dest: ~/inventory.ini
        mode: "0644"
        content: |
          [web]
          node2
          node3

          [web:vars]
          ansible_python_interpreter=/usr/bin/python3
          ansible_ssh_common_args=-o StrictHostKeyChecking=accept-new

    - name: It has a service that runs the playbook, and a timer that is not started yet
      become: true
      ansible.builtin.copy:
        src: "{{ item }}"
        dest: /etc/systemd/system/
        mode: "0644"
      loop: [push.service, push.timer]

- name: The other nodes let it in
  hosts: node2, node3
  gather_facts: false
  tasks:
    - name: Its key is authorized
      ansible.builtin.lineinfile:
        path: ~/.ssh/authorized_keys
        line: "{{ hostvars.node1.account.ssh_public_key }}"
        create: true
        mode: "0600"
