region: north
role: web
workers: 8
