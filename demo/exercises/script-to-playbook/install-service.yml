- name: The service is installed, and not started
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Service is installed
      ansible.builtin.copy:
        dest: /etc/init.d/app
        # Without the carriage returns that an editor on Windows may have added.
        content: "{{ lookup('file', '../../app-service.sh').splitlines() | join('\n') }}\n"
        mode: "0755"
