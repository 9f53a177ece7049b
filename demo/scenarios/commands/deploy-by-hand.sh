#!/bin/sh
# The usual ending of a setup script: write the config, then restart, just in case.
set -eu

for node in "$@"; do
    ssh -F "$LAB_SSH_CONFIG" "$node" sudo sh -eu <<'COMMANDS'
printf 'port=8080\nworkers=2\ntimeout=30\n' > /opt/app/app.conf
/etc/init.d/app restart
COMMANDS
done
