#!/bin/sh
ansible web -b -m ansible.builtin.file -a "path=/srv/shop state=directory mode=0755"
ansible db -b -m ansible.builtin.user -a "name=dbadmin"
ansible all -b -m shell -a "echo currency=EUR >> /etc/shop.conf"
