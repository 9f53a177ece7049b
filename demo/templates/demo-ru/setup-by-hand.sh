#!/bin/sh
# То, что человек набрал бы вручную на каждом сервере по очереди.
#
#   eval "$(lab status --env)"
#   sh demo/setup-by-hand.sh node1 node2 node3
set -eu

: "${LAB_SSH_CONFIG:?не задана. Сначала выполните: eval \"\$(lab status --env)\"}"
: "${1:?перечислите узлы, например: node1 node2 node3}"

for node in "$@"; do
    echo "настраиваем $node"
    ssh -F "$LAB_SSH_CONFIG" "$node" sudo sh -eu <<'COMMANDS'
id appuser >/dev/null 2>&1 || useradd --create-home appuser
mkdir -p /opt/app
chown appuser /opt/app
cat > /opt/app/app.conf <<CONFIG
port=8080
workers=2
timeout=30
CONFIG
COMMANDS
done
