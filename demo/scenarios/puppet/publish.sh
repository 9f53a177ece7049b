#!/bin/sh
# Gives the manifest to the server, and prints it beside the playbook's tasks.
set -eu
here=$(dirname "$0")

ssh -F "$LAB_SSH_CONFIG" node1 'cat > /etc/puppet/code/environments/production/manifests/site.pp' \
    < "$here/site.pp"

# Each task of the playbook on one line, folded into the left column.
awk '/ansible[.]builtin[.]/ { sub(/.*builtin[.]/, ""); printf "%s%s", ending, $0; ending = "\n"; next }
    /^        / { gsub(/^ +|"|[|]$/, ""); sub(/: /, "="); printf " %s", $0 }' "$here/../../site.yml" |
    fold -s -w 36 > "$LAB_WORK/tasks"
paste "$LAB_WORK/tasks" "$here/site.pp" | awk -F '\t' '{ printf "%-36s%s\n", $1, $2 }'
