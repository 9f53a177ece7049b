- hosts: all
  tasks:
    - become: true
      copy:
        dest: /etc/shop/hosts
        mode: u=rw,go=r
        content: |
          # Written by Ansible.

          {% for name in ansible_play_hosts_all | sort(reverse=true) %}
          {% set facts = hostvars[name]['ansible_facts'] %}
          {{ facts['default_ipv4']['address'] }}   {{ facts['nodename'] }}   {{ name }}
          {% endfor %}
