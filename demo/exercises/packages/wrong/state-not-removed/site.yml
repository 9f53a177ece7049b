- name: The shop has its tools
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Tools are installed
      ansible.builtin.apt:
        name: "{{ shop_packages }}"
        state: present
        cache_valid_time: 3600
