- hosts: web
  become: yes
  gather_facts: no
  tasks:
    - apt: name=socat state=absent purge=yes
    - apt: name={{ item }}
      with_items: "{{ shop_packages }}"
