role: web
workers: 4
