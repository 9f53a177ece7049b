- name: The shop takes orders
  hosts: web
  become: true
  gather_facts: false
  tasks:
    - name: The price list has just tea at tea_price
      ansible.builtin.copy:
        dest: /etc/shop/prices
        content: "tea {{ tea_price }}\n"
        mode: "0644"
      notify: A trial order goes through

    - name: The config has our pay_host
      ansible.builtin.lineinfile:
        path: /etc/shop/shop.conf
        regexp: ^pay_host=
        line: pay_host={{ pay_host }}
      notify: A trial order goes through

    - name: The folder of orders belongs to shop, with the mode 0750
      ansible.builtin.file:
        path: /var/lib/shop/orders
        state: directory
        owner: shop
        mode: "0750"
      notify: A trial order goes through

  handlers:
    - name: A trial order goes through
      ansible.builtin.command: shop-try
      changed_when: false  # A trial order saves nothing.
