- name: Each node records the values that it got
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Values are written down
      ansible.builtin.copy:
        dest: /etc/values
        mode: "0644"
        content: |
          workers={{ workers }}
          role={{ role }}
          packages={{ packages | join('+') }}
          joined={{ (web_packages | default([]) + db_packages | default([])) | join('+') }}
          yaml={{ country }}
          ini={{ country_in_ini }}
