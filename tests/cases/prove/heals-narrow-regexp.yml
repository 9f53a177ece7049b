# lab prove --light --skip dry_run --skip idempotent
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: workers
      lineinfile: {path: /etc/shop.conf, create: true, regexp: ^workers=2, line: workers=2}
    - name: validate
      shell: test "$(grep -c ^workers /etc/shop.conf)" = 1
      changed_when: false
