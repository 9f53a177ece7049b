#!/bin/sh
# Adds the lab's user and boot scripts. Runs once, when the image is built.
set -eu
cd "$(dirname "$0")"

useradd --create-home --shell /bin/bash --password '*' student
install -m 440 sudoers /etc/sudoers.d/student
install -m 644 sshd.conf /etc/ssh/sshd_config.d/lab.conf

# PAM's sessions slow a login and write files, so the lab's own logins have none. A container may
# not set another user's login id, and the lab logs in before the boot has finished.
sed -i -e '1i session [success=done default=ignore] pam_succeed_if.so quiet user in student:root' \
    -e '/pam_loginuid/s/required/optional/' /etc/pam.d/sshd
ln -s /dev/null /etc/tmpfiles.d/systemd-nologin.conf

install boot-light.sh /usr/local/sbin/node-entrypoint
install boot-systemd.sh /usr/local/sbin/init # Podman knows a systemd container by this name.
install -D boot-common.sh /usr/local/lib/cm-lab/boot-common
install -m 644 prepare_node.py gate.py kernel_state.py /usr/local/lib/cm-lab/

# Diverted, so that an upgrade of systemd leaves ours in place.
shutdown=$(dpkg --listfiles systemd | grep 'lib/systemd/systemd-shutdown$')
dpkg-divert --local --rename "$shutdown"
install shutdown.sh "$shutdown"

install fetch-index.sh /usr/local/lib/cm-lab/fetch-index
for name in apt apt-get apt-cache; do
    install apt-wrapper.sh "/usr/local/bin/$name"
done
install -m 644 lab_apt_index.py /usr/lib/python3/dist-packages/
echo 'import lab_apt_index' >> /usr/lib/python3/dist-packages/apt/__init__.py

install -D -m 644 service.conf /etc/systemd/system/service.d/lab.conf
install -D -m 644 user-manager.conf /etc/systemd/system/user@.service.d/lab.conf
install -D -m 644 nftables.conf /etc/systemd/system/nftables.service.d/lab.conf
echo 'f /etc/mtab' > /etc/tmpfiles.d/00-lab.conf # Keeps the file that boot-common.sh writes.
# A node may not mount, and a failed line of fstab would stop its next boot.
mkdir -p /etc/systemd/system-generators
ln -s /dev/null /etc/systemd/system-generators/systemd-fstab-generator
# Consoles are not there; the timers would change files in the middle of a proof.
systemctl mask getty.target console-getty.service \
    systemd-remount-fs.service systemd-modules-load.service \
    dev-hugepages.mount sys-kernel-config.mount sys-kernel-debug.mount sys-kernel-tracing.mount \
    sys-fs-fuse-connections.mount tmp.mount e2scrub_reap.service e2scrub_all.timer fstrim.timer \
    apt-daily.timer apt-daily-upgrade.timer dpkg-db-backup.timer systemd-tmpfiles-clean.timer

# Without these stamps, every node would spend its first boot on what the packages have done already.
journalctl --update-catalog
touch /etc/.updated /var/.updated
