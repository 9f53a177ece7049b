workers: 4
role: web
packages: [nginx]
web_packages: [nginx]
