role: web
workers: 8
