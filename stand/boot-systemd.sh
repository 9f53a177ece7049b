#!/bin/sh
# Process 1 of a systemd node, until systemd takes over.
set -eu

# Unless the engine gave us writable cgroups, it gave us SYS_ADMIN for this block alone.
drop=
if [ "${1:-}" = --mount ]; then
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    # The engine's files are mounts, which nothing can rename over. Edits outlast a restart.
    for file in /etc/hosts /etc/hostname /etc/resolv.conf; do
        given=$(cat "$file")
        umount "$file"
        [ -e /var/lib/cm-lab-booted ] || printf '%s\n' "$given" > "$file"
    done
    drop=--bounding-set=-sys_admin
fi

if [ ! -e /var/lib/cm-lab-booted ]; then
    # What systemd-sysv would install.
    ln -sf /lib/systemd/systemd /usr/sbin/init
    for name in halt poweroff reboot runlevel shutdown telinit; do
        ln -sf /bin/systemctl "/usr/sbin/$name"
    done
    echo 'import lab_bytecode' > /usr/lib/python3/dist-packages/lab.pth
    touch /var/lib/cm-lab-booted
fi
mkdir -m 1777 /run/cm-lab-bytecode || true
/usr/local/lib/cm-lab/boot-common || true

export container="${container:-docker}"
exec setpriv $drop --inh-caps=-all /lib/systemd/systemd
