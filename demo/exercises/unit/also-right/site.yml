- hosts: web
  become: true
  gather_facts: false
  tasks:
    - copy: src=files/shop dest=/usr/local/bin/ mode=a+rx
    - copy:
        dest: /etc/systemd/system/shop.service
        content: |
          [Service]
          Environment=PORT={{ shop_port }}
          ExecStart=/usr/local/bin/shop $PORT
          [Install]
          WantedBy=default.target
      register: unit
    - systemd:
        name: shop.service
        state: "{{ 'restarted' if unit.changed else 'started' }}"
        enabled: true
        daemon_reload: "{{ unit.changed }}"
