# lab prove --thorough --skip dry_run --skip idempotent --skip heals --skip resumes
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: The shop has a unit
      ansible.builtin.copy:
        dest: /etc/systemd/system/shop.service
        content: |
          [Service]
          ExecStart=/bin/sleep infinity
          [Install]
          WantedBy=multi-user.target
    - name: The shop runs
      ansible.builtin.service: {name: shop, state: started}
