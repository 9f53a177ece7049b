- hosts: all
  become: true
  tasks:
    - template: src=shop.conf.j2 dest=/etc/nginx/conf.d/shop.conf
      when: inventory_hostname in groups.balancer
      notify: nginx
  handlers:
    - {name: nginx, service: name=nginx state=restarted}
