- hosts: web
  become: true
  gather_facts: false
  tasks:
    - include_role: name=site
      loop: [shop, outlet]
      loop_control: {loop_var: site_name}
