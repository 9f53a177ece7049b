shop_name: Corner Shop
shop_open: true
shop_goods:
  - name: tea
    price: 3
  - name: coffee
    price: 5
