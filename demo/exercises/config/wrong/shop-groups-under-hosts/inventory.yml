shop:
  hosts:
    web:
    db:
