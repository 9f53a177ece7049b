- lineinfile:
    path: /srv/beacon/index.html
    create: true
    regexp: " from "
    line: "{{ beacon_text }} from {{ inventory_hostname }}"
    owner: www-data
- copy:
    dest: /usr/lib/systemd/system/beacon.service
    content: |
      [Unit]
      After=network.target
      [Service]
      User=www-data
      Restart=always
      ExecStart=/usr/bin/python3 -m http.server {{ beacon_port }} -d /srv/beacon
      [Install]
      WantedBy=default.target
  register: unit
- systemd:
    name: beacon.service
    enabled: true
    daemon_reload: "{{ unit is changed }}"
    state: "{{ unit is changed | ternary('restarted', 'started') }}"
