# lab prove --thorough
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Configure sshd
      ansible.builtin.copy:
        dest: /etc/ssh/sshd_config.d/shop.conf
        content: "MaxSessions 20\n"
      notify: Reload sshd
    - name: Reload sshd before anything else can fail
      ansible.builtin.meta: flush_handlers
    - name: Write the greeting
      ansible.builtin.copy: {dest: /etc/motd, content: "Welcome\n"}
    - name: Read the release
      ansible.builtin.command: lsb_release -cs
      register: release
      check_mode: false
      changed_when: false
    - name: Record the release
      ansible.builtin.copy:
        dest: /etc/release
        content: "{{ release.stdout }}\n"
    - name: Set the limit
      ansible.builtin.lineinfile:
        path: /etc/limits.conf
        regexp: ^max_clients=
        line: max_clients=200
        create: true
    - name: Write the config
      ansible.builtin.copy: {dest: /etc/shop.conf, content: "workers=2\n"}
    - name: The worker has its config
      ansible.builtin.copy: {dest: /etc/worker.conf, content: "queue=mail\n"}
    - name: The worker has a unit
      ansible.builtin.copy:
        dest: /etc/systemd/system/worker.service
        content: |
          [Service]
          ExecStart=/bin/tail -f /etc/worker.conf
          [Install]
          WantedBy=multi-user.target
    - name: The worker runs
      ansible.builtin.service: {name: worker, state: started, enabled: true}
    - name: The shop has a unit
      ansible.builtin.copy:
        dest: /etc/systemd/system/shop.service
        content: |
          [Service]
          ExecStart=/bin/sleep infinity
          [Install]
          WantedBy=multi-user.target
    - name: The shop runs
      ansible.builtin.service: {name: shop, state: started, enabled: true}
  handlers:
    - name: Reload sshd
      ansible.builtin.service: {name: ssh, state: reloaded}
