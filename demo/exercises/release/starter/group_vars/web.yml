shop_version: "1.0"
shop_downloads: http://127.0.0.1:8000
