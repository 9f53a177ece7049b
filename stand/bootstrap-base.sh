#!/bin/sh
# Builds a slim Debian root file system from packages, for when no image registry answers.
#
#   sh bootstrap-base.sh SUITE OUTPUT.tar
#
# LAB_DEBIAN_MIRROR names another package mirror.
set -eu

# shellcheck disable=SC2086 # An unset mirror must vanish, not become an empty argument.
exec mmdebstrap --variant=apt --format=tar \
    --dpkgopt='path-exclude=/usr/share/man/*' \
    --dpkgopt='path-exclude=/usr/share/locale/*' \
    --dpkgopt='path-exclude=/usr/share/doc/*' \
    --dpkgopt='path-include=/usr/share/doc/*/copyright' \
    "$1" "$2" ${LAB_DEBIAN_MIRROR:-}
