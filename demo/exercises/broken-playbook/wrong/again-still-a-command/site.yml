- name: The report service is set up
  hosts: web
  become: true
  gather_facts: false
  vars:
    home: /srv/reports
  tasks:
    - name: User reporter exists
      ansible.builtin.user:
        name: reporter

    - name: Directory belongs to reporter
      ansible.builtin.file:
        path: "{{ home }}/out"
        state: directory
        owner: reporter
        mode: "0755"

    - name: Config names the format
      ansible.builtin.shell: echo format=pdf > {{ home }}/reports.conf
