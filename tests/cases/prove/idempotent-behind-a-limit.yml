# lab prove --light --skip dry_run --skip heals
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - {name: kernel, shell: echo 10 > /proc/sys/vm/swappiness, changed_when: false}
    - {name: disk, command: mount -t tmpfs none /mnt, register: mounted}
    - {name: may follow, command: "true", when: mounted is skipped}
    - {name: append, shell: echo workers=2 >> /etc/shop.conf}
