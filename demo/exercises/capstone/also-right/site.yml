- hosts: all
  become: true
  tasks:
    - when: "'db' in group_names"
      block:
        - package: name=redis-server
        - blockinfile: {path: /etc/redis/redis.conf, block: "bind 0.0.0.0\nprotected-mode no"}
          notify: restart
    - when: "'web' in group_names"
      block:
        - copy: src=shop dest=/opt/shop mode=0755
        - template: src=shop.service.j2 dest=/etc/systemd/system/shop.service
          notify: restart
    - when: "'balancer' in group_names"
      block:
        - package: name=nginx
        - template: src=shop.conf.j2 dest=/etc/nginx/sites-enabled/shop
          notify: restart
    - meta: flush_handlers
    - systemd: name={{ services[group_names[0]] }} state=started enabled=true
  handlers:
    - name: restart
      systemd: name={{ services[group_names[0]] }} state=restarted daemon_reload=true
  vars:
    services: {db: redis-server, web: shop, balancer: nginx}
