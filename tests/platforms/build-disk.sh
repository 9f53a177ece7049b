#!/bin/sh
# Makes a student's laptop from Debian's packages: FOLDER gets disk.raw, vmlinuz, initrd.img and key.
#
#   sh build-disk.sh SUITE ARCHITECTURE FOLDER WHEEL PACKAGE...
#
# The wheel only brings its dependencies, so a change to the lab needs no new disk.
set -eu
suite=$1 architecture=$2 folder=$3 wheel=$4
shift 4
root=$folder/root

# A mirror's copy of a suite in development can be past its date.
# shellcheck disable=SC2086 # An unset mirror must vanish, not become an empty argument.
mmdebstrap --variant=apt --architectures="$architecture" \
    --aptopt='Acquire::Check-Valid-Until "false"' \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --include="linux-image-cloud-$architecture systemd-sysv udev dbus dbus-user-session" \
    --include="libpam-systemd apparmor iproute2 iptables nftables procps ca-certificates" \
    --include="passwd python3-venv openssh-server openssh-client $*" \
    "$suite" "$root" ${LAB_DEBIAN_MIRROR:-}

inside() {
    env -i PATH=/usr/sbin:/usr/bin LC_ALL=C.UTF-8 chroot "$root" "$@"
}

# The guest has no network, and this machine knows how to reach PyPI.
inside python3 -m venv /opt/lab
version=$(inside python3 -c 'import platform; print(platform.python_version())')
machine=$(inside uname -m)
uv pip install --quiet --python-version="$version" --python-platform="$machine-manylinux_2_40" \
    --target="$root/opt/lab/lib/python${version%.*}/site-packages" "$wheel"
rm -r "$root"/opt/lab/lib/*/site-packages/lab "$root"/opt/lab/lib/*/site-packages/cm_lab-*
for script in "$root"/opt/lab/lib/*/site-packages/bin/ansible*; do
    sed '1s|.*|#!/opt/lab/bin/python|' "$script" > "$root/opt/lab/bin/${script##*/}"
    chmod +x "$root/opt/lab/bin/${script##*/}"
done
inside /opt/lab/bin/python -m compileall -q -j 0 /opt/lab/lib > /dev/null 2>&1 || true

inside useradd --create-home --shell /bin/bash student
inside chown -R student: /opt/lab
ssh-keygen -q -t ed25519 -N '' -C '' -f "$folder/key"
install -D -m 644 "$folder/key.pub" "$root/etc/ssh/test_keys"
echo 'AuthorizedKeysFile /etc/ssh/test_keys' > "$root/etc/ssh/sshd_config.d/test.conf"
echo laptop > "$root/etc/hostname"
echo '127.0.0.1 localhost laptop' > "$root/etc/hosts"
echo 'nameserver 10.0.2.3' > "$root/etc/resolv.conf"
printf '[Match]\nName=e*\n[Network]\nAddress=10.0.2.15/24\nGateway=10.0.2.2\n' \
    > "$root/etc/systemd/network/wired.network"
inside systemctl enable systemd-networkd
# Each row starts the engine that it is about.
inside systemctl disable docker.service docker.socket containerd.service
inside systemctl mask systemd-networkd-wait-online.service apt-daily.timer apt-daily-upgrade.timer

cp "$root"/boot/vmlinuz-* "$folder/vmlinuz"
cp "$root"/boot/initrd.img-* "$folder/initrd.img"
mke2fs -q -t ext4 -d "$root" "$folder/disk.draft" 12G
rm -rf --one-file-system "$root"
mv "$folder/disk.draft" "$folder/disk.raw"
