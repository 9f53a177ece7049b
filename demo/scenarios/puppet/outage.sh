#!/bin/sh
# The edit waits for a run that still had the server, or that one might repair it.
set -eu
ssh -F "$LAB_SSH_CONFIG" node1 'sudo pkill -KILL java'
ssh -F "$LAB_SSH_CONFIG" node2 sudo sh -e <<'END'
while [ -e /var/cache/puppet/state/agent_catalog_run.lock ]; do sleep 0.5; done
sed -i 's/^workers=.*/workers=4/' /opt/app/app.conf
END
