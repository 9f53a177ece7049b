roles:
  - name: banner
    src: ssh://node1/srv/git/shop-banner.git
    scm: git
