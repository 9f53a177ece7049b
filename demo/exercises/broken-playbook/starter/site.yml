- name: The report service is set up
  hosts: webservers
  become: true
  gather_facts: false
  vars:
    home: /srv/reports
  tasks:
    - name: Directory belongs to reporter
      ansible.builtin.file:
        path: {{ home }}/out
        state: directory
        owner: reporter
        mode: "0755"

    - name: User reporter exists
      ansible.builtin.user:
        name: reporter

    - name: Config names the format
      ansible.builtin.shell: echo format=pdf >> {{ home }}/reports.conf
