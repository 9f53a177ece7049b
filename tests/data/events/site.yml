# One task for each kind of result. tests/record_events.py runs it; test_events.py reads the record.
- name: nobody
  hosts: none
  tasks: [ping: ]
- hosts: node1
  become: true
  gather_facts: false
  tasks:
    - {name: unchanged, ansible.builtin.ping: }
    - {name: written, copy: {dest: /etc/a, content: "one\n"}}
    - {name: rewritten, copy: {dest: /etc/a, content: "two\n"}}
    - {name: mode, file: {path: /etc/a, mode: "0600"}}
    - {name: command, command: echo hello}
    - {name: skipped, ping: , when: false}
    - {name: ignored, shell: echo oops >&2; exit 3, ignore_errors: true}
    - {name: hidden, command: "false", failed_when: false, changed_when: false}
    - {name: one item fails, command: "{{ item }}", loop: ["true", "false"], ignore_errors: true}
    - {name: hidden in a loop, file: {path: "/{{ item }}", state: file}, loop: [x, y], failed_when: false}
    - {name: secret, shell: echo hunter2 > /etc/b, no_log: true}
    - {name: local, ping: , delegate_to: localhost, become: false}
    - {name: delegated, ping: , delegate_to: node2}
    - {name: half local, ping: , delegate_to: "{{ item }}", loop: [node2, localhost], become: false}
    - block: [{name: rescued, fail: {msg: first try}}]
      rescue: [{name: message, debug: {msg: hello}}]
    - {name: fatal, fail: {msg: the end}}
