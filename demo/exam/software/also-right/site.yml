- hosts: all
  become: true
  tasks:
    - package:
        name: "{{ web_packages if 'web' in group_names else 'redis-server' }}"
    - systemd: name=old-agent state=stopped enabled=no
    - when: "'db' in group_names"
      block:
        - blockinfile:
            path: /etc/redis/redis.conf
            block: maxmemory {{ cache_mb | int * 1024 * 1024 }}
          register: limit
        - service:
            name: redis-server
            enabled: true
            state: "{{ 'restarted' if limit is changed else 'started' }}"
