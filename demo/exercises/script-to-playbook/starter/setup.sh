#!/bin/sh
# Until now this was run as root on every server.
set -eu

useradd --create-home appuser || true
mkdir -p /opt/app
chown appuser /opt/app
printf 'port=8080\nworkers=2\n' > /opt/app/app.conf
service app restart
