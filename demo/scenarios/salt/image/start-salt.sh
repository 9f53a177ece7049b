#!/bin/sh
# What systemd would start: the master on node1, and a minion everywhere.
export LC_ALL=C.UTF-8 HOME=/root

if [ "$(hostname)" = node1 ]; then
    salt-master > /var/log/salt-master.log 2>&1 &
fi
exec salt-minion --log-level info > /var/log/salt-minion.log 2>&1
