- name: The backends tell their addresses
  hosts: web

- name: The balancer knows every backend
  hosts: balancer
  become: true
  gather_facts: false
  tasks:
    - name: The config lists the backends
      ansible.builtin.template:
        src: shop.conf.j2
        dest: /etc/nginx/conf.d/shop.conf
        mode: "0644"
      notify: Reload nginx

  handlers:
    - name: Reload nginx
      ansible.builtin.service:
        name: nginx
        state: reloaded
