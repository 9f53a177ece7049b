- name: Both sites are published
  hosts: web
  become: true
  gather_facts: false
  roles:
    - role: site
      site_name: shop
    - role: site
      site_name: outlet
