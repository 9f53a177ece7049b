# lab prove --nodes 2 --skip dry_run --ignore /etc/d
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: by key, lineinfile: {path: /etc/a, create: true, regexp: ^a=, line: a=1, mode: "0644"}}
    - {name: no regexp, lineinfile: {path: /etc/b, create: true, line: b=1}}
    - {name: no key, lineinfile: {path: /etc/hosts, line: 127.0.0.1 shop.test}}
    - {name: once, copy: {dest: /etc/c, content: "c=1\n", force: false}}
    - {name: excused, copy: {dest: /etc/d, content: "d=1\n", force: false}}
    - {name: key, shell: head -c9 /dev/urandom | base64 > /etc/key, args: {creates: /etc/key}}
    - {name: account, command: useradd -m bob, args: {creates: /home/bob}}
