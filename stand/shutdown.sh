#!/bin/bash
# Stands in for systemd-shutdown, which is process 1 once systemd has stopped all units.
# A container that ended would come back on another port, so a reboot happens inside it.
export PATH=/usr/sbin:/usr/bin
[ "$1" = reboot ] || exit 0

kill -TERM -1
sleep 0.5
kill -KILL -1
sleep 0.5

# What a server keeps only in memory. The engine's mounts and our own cgroup refuse, and stay.
find /run /run/lock /dev/shm -xdev -mindepth 1 -delete
find /sys/fs/cgroup -mindepth 1 -type d -delete
python3 -ISB /usr/local/lib/cm-lab/kernel_state.py restore
exec -c /usr/local/sbin/init # With an empty environment. Rust's `env -i` would not stay process 1.
