#!/bin/sh
# The agent: fetch the description and apply it to this node, again and again.
# On a real server cron or a systemd timer does this, minutes apart.
export LC_ALL=C.UTF-8 HOME=/root
repository=git://node1/state
printf '[web]\nlocalhost ansible_connection=local\n' > /etc/pull-inventory.ini

until [ -e /etc/pull-stopped ]; do
    if git ls-remote --exit-code "$repository" >/dev/null 2>&1; then
        ansible-pull --url "$repository" --directory /var/lib/pull \
            --inventory /etc/pull-inventory.ini site.yml > /var/log/pull-running.log 2>&1
        mv /var/log/pull-running.log /var/log/pull.log
    fi
    sleep 3
done
