- hosts: all
  become: true
  gather_facts: false
  tasks:
    - when: inventory_hostname in groups.web
      block:
        - file: path=/srv/manual/{{ manual_version }} state=directory
        - unarchive:
            src: /srv/dist/manual-{{ manual_version }}.tar.gz
            dest: /srv/manual/{{ manual_version }}/
            copy: false
            creates: /srv/manual/{{ manual_version }}/index.html
        - file: path=/srv/manual/{{ manual_version }} owner=www-data group=www-data recurse=true
    - when: inventory_hostname in groups.db
      block:
        - stat: path=/var/backups/ledger-{{ ledger_label }}.tar.gz
          register: archive
        - shell: umask 077; find . -type f ! -name '*.tmp' | tar czf /var/backups/ledger-{{ ledger_label }}.tar.gz -T -
          args: {chdir: /srv/ledger}
          when: not archive.stat.exists
