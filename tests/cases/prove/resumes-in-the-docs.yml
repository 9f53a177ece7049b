# lab prove --thorough --skip dry_run --skip idempotent --skip heals --skip survives
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Configure sshd
      ansible.builtin.copy:
        dest: /etc/ssh/sshd_config.d/shop.conf
        content: "MaxSessions 20\n"
      notify: Reload sshd
    - name: Write the greeting
      ansible.builtin.copy: {dest: /etc/motd, content: "Welcome\n"}
  handlers:
    - name: Reload sshd
      ansible.builtin.service: {name: ssh, state: reloaded}
