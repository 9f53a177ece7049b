region: north
role: web
workers: 2
