- src: git+ssh://node1/srv/git/shop-banner.git
  version: "1.1.0"
  name: banner
