# lab prove --skip dry_run
- hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: units
      copy:
        dest: /etc/systemd/system/{{ item.key }}.service
        content: "[Service]\n{{ item.value }}\n"
      with_dict:
        once: "Type=oneshot\nExecStart=/bin/true"
        looping: "ExecStart=/bin/sh -c 'sleep 0.5; cat /etc/missing'\nRestart=always"
        crashing: "ExecStart=/bin/sh -c 'sleep 1; exit 3'"
        steady: "ExecStart=/bin/sleep infinity"
    - {name: start, systemd: {name: "{{ item }}", state: started}, loop: [once, looping, steady]}
    - {name: by hand, command: systemctl start crashing}
