- name: Every node greets alike
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: Greeting has the agreed text
      ansible.builtin.copy:
        dest: /etc/motd
        content: "welcome\n"
        mode: "0644"
