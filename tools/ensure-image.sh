#!/bin/sh
# Builds the node image. If that needs mmdebstrap, fetches it on Debian, without ever calling sudo.
#   sh tools/ensure-image.sh PATH-TO-LAB
set -eu

lab=$1
report=$("$lab" doctor --json) && exit 0

case $report in
    *'"stand.no_base"'*) ;;
    # With no engine, the next command says so itself and the tests skip.
    *'"stand.no_engine"'* | *'"stand.engine_denied"'*) exit 0 ;;
    *) exec "$lab" doctor ;;
esac

if [ -e /etc/debian_version ] && [ "$(id -u)" -eq 0 ]; then
    echo "The base image could not be downloaded, so installing mmdebstrap to make one." >&2
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y mmdebstrap debian-archive-keyring >/dev/null
fi
# Where the tool is still missing, this prints the command that installs it.
exec "$lab" doctor
