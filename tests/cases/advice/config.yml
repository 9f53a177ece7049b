inherited-hard-coded: for node1 alone
named-wrong-section: only under [defaults]
root-wrong-section: only under [privilege_escalation]
shop-no-children: under its children
state-port-for-all: give it to web alone
yaml-ini-inside: as a YAML inventory
shop-groups-under-hosts: 'under its children:'
