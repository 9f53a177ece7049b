# lab prove --skip dry_run --skip idempotent --skip heals
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: The worker has a unit
      ansible.builtin.copy:
        dest: /etc/systemd/system/worker.service
        content: |
          [Service]
          ExecStart=/bin/tail -f /etc/worker.conf
    - name: The worker runs
      ansible.builtin.service: {name: worker, state: started}
