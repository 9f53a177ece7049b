- hosts: web
  become: true
  gather_facts: false
  vars:
    archive: shop-{{ shop_version }}.tar.gz
    release: /srv/shop/releases/{{ shop_version }}
  tasks:
    - file: path={{ release }} state=directory
    - uri: url={{ shop_downloads }}/{{ archive }}.sha256 return_content=yes
      register: published
    - get_url: url={{ shop_downloads }}/{{ archive }} dest=/tmp/{{ archive }} checksum=sha256:{{ published.content.split()[0] }}
    - unarchive: src=/tmp/{{ archive }} dest={{ release }} remote_src=yes
    - file: src=releases/{{ shop_version }} path=/srv/shop/current state=link
