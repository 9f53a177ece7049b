- name: Patch the running server
  hosts: node1
  become: true
  gather_facts: false
  tasks:
    - name: The application has eight workers
      ansible.builtin.lineinfile:
        path: /opt/app/app.conf
        regexp: ^workers=
        line: workers=8
