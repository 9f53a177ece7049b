- name: Every node has its config
  hosts: all
  become: true
  gather_facts: false
  tasks:
    - name: Config is rendered from the inventory
      ansible.builtin.template:
        src: node.conf.j2
        dest: /etc/node.conf
        mode: "0644"
