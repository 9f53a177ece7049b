# lab prove --light --skip dry_run
- hosts: all
  become: true
  tasks:
    - {ping: , when: false}
    - debug: {msg: hello}
    - {command: "false", ignore_errors: true, changed_when: false}
    - {command: "false", failed_when: false, changed_when: false}
    - {file: {path: /none, state: file}, failed_when: false}
    - {ping: , connection: local, become: false}
    - {file: {path: "/{{ item }}", state: file}, loop: [a, b], failed_when: false}
    - {command: "false", no_log: true, failed_when: false, changed_when: false}
    - {ping: , delegate_to: "{{ item }}", loop: [localhost], become: false}
