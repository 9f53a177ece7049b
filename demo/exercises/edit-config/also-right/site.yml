- hosts: web
  become: true
  gather_facts: false
  tasks:
    - replace: {path: /etc/shop.conf, regexp: '^debug=.*\n', replace: ""}
    - lineinfile: {path: /etc/shop.conf, regexp: "^{{ item.key }}=", line: "{{ item.key }}={{ item.value }}"}
      with_dict:
        port: "{{ shop_port }}"
        pay_host: "{{ pay_host }}"
        pay_timeout: 30
        mail_host: "{{ mail_host }}"
        mail_from: shop
