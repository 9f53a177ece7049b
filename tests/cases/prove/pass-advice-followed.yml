# lab prove --thorough --nodes 2
# The mistakes of the other cases, each changed as the lab's advice for it says.
- hosts: all
  become: true
  gather_facts: false
  force_handlers: true
  tasks:
    - name: unit
      copy:
        dest: /etc/systemd/system/worker.service
        content: |
          [Service]
          RuntimeDirectory=shop
          ExecStart=/bin/sh -c 'cd /run/shop && exec sleep infinity'
          [Install]
          WantedBy=multi-user.target
    - {name: worker, systemd: {name: worker, state: started, enabled: true}}
    - {name: config, copy: {dest: /opt/shop.conf, content: "workers=2\n"}, notify: restart}
    - name: by key
      lineinfile: {path: /etc/shop.ini, regexp: ^workers=, line: workers=2, create: true}
    - {name: index, shell: {cmd: sort /etc/shells > /opt/index, creates: /opt/index}}
    - {name: key, shell: {cmd: date +%N > /opt/key, creates: /opt/key}}
    - {name: folder, file: {path: /opt/app, state: directory, mode: "0700"}}
    - {name: only reads, command: cat /opt/key, changed_when: false}
    - {name: kernel, command: sysctl -w vm.swappiness=10, tags: notest}
  handlers:
    - {name: restart, systemd: {name: worker, state: restarted}}
