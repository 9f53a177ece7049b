- name: The report service is set up
  hosts: node1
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
      ansible.builtin.copy:
        dest: "{{ home }}/reports.conf"
        content: "format=pdf\n"
        mode: "0644"
