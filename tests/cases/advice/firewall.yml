apply-locked-out: nobody can log in
followed-hard-coded: may be typed
high-range-for-replies: no open range of ports
state-only-known-ports: policy drop
survives-rules-not-saved: enable the nftables service
apply-no-braces: tcp dport shop_port
