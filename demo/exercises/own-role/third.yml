- name: A third site is published
  hosts: web
  become: true
  roles:
    # A path from the answer's folder, in which Ansible runs.
    - role: roles/site
      site_name: blog
