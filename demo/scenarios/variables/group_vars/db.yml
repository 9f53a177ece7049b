ansible_group_priority: 10  # Has no effect in this file.
role: db
packages: [psql]
db_packages: [psql]
