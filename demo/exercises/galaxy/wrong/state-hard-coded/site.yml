- name: The shop has its banner
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: The banner is written
      ansible.builtin.copy:
        dest: /etc/shop-banner
        content: "banner\n1.1.0\nFresh bread\n"
        mode: "0644"
