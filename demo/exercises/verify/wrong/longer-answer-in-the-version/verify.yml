- name: The shop works
  hosts: web
  gather_facts: false
  tasks:
    - name: The front page opens
      ansible.builtin.uri:
        url: http://localhost:8080/

    - name: Ask the shop for its version
      ansible.builtin.uri:
        url: http://localhost:8080/version
        return_content: true
      register: served

    - name: The wanted version is running
      ansible.builtin.assert:
        that: served.content in shop_version
        fail_msg: "{{ served.content }} != {{ shop_version }}"

    - name: Look at the key
      ansible.builtin.stat:
        path: /etc/shop/api.key
      register: key

    - name: Only its owner can read the key
      ansible.builtin.assert:
        that: key.stat.mode == '0600'
        fail_msg: "{{ key.stat.mode }} != 0600"
