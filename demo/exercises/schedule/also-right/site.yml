- hosts: web
  become: true
  gather_facts: false
  tasks:
    - copy: src=shop-backup dest=/usr/local/bin/ mode=u=rwx,go=rx
    - copy:
        dest: /etc/cron.d/shop
        content: "30 {{ backup_hour }} * * * root /usr/local/bin/shop-backup > /dev/null\n"
