roles:
  - name: banner
    src: ssh://node1/srv/git/shop-banner.git
    scm: git
    version: 1.1.0
