- name: The database is set up
  hosts: db
  become: true
  tasks: []

- name: The shop is set up
  hosts: web
  become: true
  tasks: []

- name: The balancer is set up
  hosts: balancer
  become: true
  tasks: []
