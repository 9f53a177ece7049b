- name: The shop has its tools
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Tools are installed
      ansible.builtin.apt:
        name: [tree, bc]
        state: present
        cache_valid_time: 3600

    - name: The package socat is removed
      ansible.builtin.apt:
        name: socat
        state: absent
