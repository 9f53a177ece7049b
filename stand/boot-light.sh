#!/bin/sh
# sshd is not process 1, so a playbook can restart it without ending the node.
set -eu

/usr/local/lib/cm-lab/boot-common || true
mkdir -p /run/sshd
/usr/sbin/sshd

trap 'exit 0' TERM INT
# While it waits, the shell also reaps the node's orphaned processes.
while true; do
    sleep 86400 &
    wait $! || true
done
