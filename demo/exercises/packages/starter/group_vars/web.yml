shop_packages:
  - tree
  - bc
