# lab prove --light --skip dry_run
# Without a regexp, the edited line stays beside the playbook's own.
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: no regexp, lineinfile: {path: /etc/shop.conf, line: workers=2, create: true}}
