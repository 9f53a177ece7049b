- name: Release with guarded commands
  hosts: node2
  become: true
  gather_facts: false
  tasks:
    - name: Raise the price by 10
      ansible.builtin.shell:
        cmd: echo $(($(cat price) + 10)) > price && touch price-raised
        chdir: /srv/shop
        creates: price-raised

    - name: Put the old catalog away
      ansible.builtin.command:
        cmd: mv catalog catalog.old
        chdir: /srv/shop
        removes: catalog

    - name: The new version is in place
      ansible.builtin.copy:
        src: /srv/shop/upload
        remote_src: true
        dest: /srv/shop/version
        mode: "0644"
