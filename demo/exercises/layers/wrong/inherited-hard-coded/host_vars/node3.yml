region: north
role: db
workers: 2
