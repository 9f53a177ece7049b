shop_port: 8080
pay_host: pay1
mail_host: mail1
