#!/bin/sh
# The lesson's month of fixes by hand, then a run with --noop. The schedule is paused meanwhile,
# or an agent would repair the drift before anyone saw it.
set -eu

on() {
    ssh -F "$LAB_SSH_CONFIG" "$1" sudo sh -e
}

drift_and_try() {
    on "$1" <<END
puppet agent --disable
while [ -e /var/cache/puppet/state/agent_catalog_run.lock ]; do sleep 0.5; done
$2
touch /tmp/drift
puppet agent --onetime --no-daemonize --noop --agent_disabled_lockfile /tmp/none
END
}

drift_and_try node2 "sed -i 's/^workers=.*/workers=4/' /opt/app/app.conf" &
drift_and_try node3 "sed -i 's/^port=.*/port=8081/; s/^timeout=.*/timeout=60/' /opt/app/app.conf
chown root /opt/app"
wait $!
