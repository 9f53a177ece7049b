- name: node1 serves the description over git
  hosts: node1
  become: true
  gather_facts: false
  tasks:
    - name: Repository holds the playbook
      ansible.builtin.copy:
        src: ../../site.yml
        dest: /srv/git/state/
        mode: "0644"

    - name: It is committed and served
      ansible.builtin.shell:
        chdir: /srv/git/state
        creates: .git
        cmd: >-
          git init -q -b main && git add site.yml
          && git -c user.name=lab -c user.email=lab@example.invalid commit -qm "Describe the nodes"
          && git daemon --detach --export-all --base-path=/srv/git
