- hosts: web
  become: true
  tasks:
    - copy:
        dest: /etc/cron.d/shop-report
        mode: "0644"
        content: |
          0-59/{{ report_minutes }} 9-17 * * Mon-Fri reports /usr/local/bin/shop-report > /dev/null

- hosts: db
  become: true
  tasks:
    - cron: name=vacuum cron_file=vacuum user=root minute=15 hour=03 weekday=7 job=/usr/local/bin/shop-vacuum

- hosts: all
  become: true
  tasks:
    - replace:
        path: /etc/cron.d/shop
        regexp: ^([^#\n].*shop-sync)$
        replace: '# \1'
