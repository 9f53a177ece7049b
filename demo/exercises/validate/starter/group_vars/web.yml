shop_workers: 4
