- hosts: web:db
  become: true
  vars:
    asset: "{{ ansible_facts['ansible_local']['asset'] | default({}) }}"
  tasks:
    - slurp: src=/etc/machine-id
      register: machine
    - lineinfile:
        path: /etc/shop/hardware.txt
        create: true
        regexp: ^{{ item.key }}=
        line: "{{ item.key }}={{ item.value }}"
        group: adm
        mode: 0640
      with_dict:
        watts: "{{ asset.get('supplies', []) | sum(attribute='watts') }}"
        tag: "{{ asset.tag if 'tag' in asset else 'NONE' }}"
        machine: "{{ machine.content | b64decode | trim }}"
        name: "{{ inventory_hostname }}"
