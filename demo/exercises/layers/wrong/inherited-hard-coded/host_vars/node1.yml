region: north
role: web
workers: 4
