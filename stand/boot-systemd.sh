#!/bin/sh
# Process 1 of a systemd node, until systemd takes over.
set -eu
umask 022 # After a reboot it is systemd's own, which is 0.

# The helper container makes the mounts: see prepare_node.py. 37 is the signal that stops a node.
# shellcheck disable=SC2172 # dash has no name for it.
trap exit 37
tries=6000
until [ -e /dev/cm-lab-prepared ]; do
    tries=$((tries - 1))
    [ "$tries" -gt 0 ] || { echo 'Start this node with lab up.' && exit 1; }
    sleep 0.1
done
cat /proc/sys/kernel/random/uuid > /dev/cm-lab-boot-id
echo >> /dev/cm-lab-boots # A line for each boot, which a snapshot counts.
# Docker before 26 gives a container no ::1, and some services will not start without it.
(echo 0 > /proc/sys/net/ipv6/conf/lo/disable_ipv6) 2> /dev/null || true
[ -e /dev/cm-lab-kernel-state ] || python3 -ISB /usr/local/lib/cm-lab/kernel_state.py save || true

if [ ! -e /var/lib/cm-lab-booted ]; then
    # What systemd-sysv would install.
    ln -sf /lib/systemd/systemd /usr/sbin/init
    for name in halt poweroff reboot runlevel shutdown telinit; do
        ln -sf /bin/systemctl "/usr/sbin/$name"
    done
    touch /var/lib/cm-lab-booted
fi
/usr/local/lib/cm-lab/boot-common || true

export container="${container:-docker}"
exec /lib/systemd/systemd
