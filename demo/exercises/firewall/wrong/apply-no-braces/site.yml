- name: Only SSH and the shop are open
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: The rules are saved
      ansible.builtin.template:
        src: nftables.conf.j2
        dest: /etc/nftables.conf
        mode: "0644"
      notify: Reload the rules

    - name: The rules are loaded, also after a reboot
      ansible.builtin.systemd_service:
        name: nftables
        state: started
        enabled: true

  handlers:
    - name: Reload the rules
      ansible.builtin.systemd_service:
        name: nftables
        state: reloaded
