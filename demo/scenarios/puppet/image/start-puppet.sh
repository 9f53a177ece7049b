#!/bin/sh
# What systemd would start: the server on node1, and the agent everywhere.
export LC_ALL=C.UTF-8 HOME=/root

if [ "$(hostname)" = node1 ]; then
    # Debian's own command, with one worker and less compiling, so that it starts sooner.
    sed -i 's/^jruby-puppet: {/&\n    max-active-instances: 1/' \
        /etc/puppet/puppetserver/conf.d/puppetserver.conf
    runuser -u puppet -- java -Xms512m -Xmx768m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC \
        -Xverify:none -Djruby.lib=/usr/share/jruby/lib \
        -jar /usr/share/puppetserver/puppetserver.jar \
        --config /etc/puppet/puppetserver/conf.d \
        --bootstrap-config /etc/puppet/puppetserver/services.d \
        > /var/log/puppetserver/console.log 2>&1 &
fi

until curl --silent --insecure --fail --max-time 5 https://node1:8140/status/v1/simple; do
    sleep 2
done > /dev/null
# It stops after a while, so that a forgotten stand does not keep the processor busy.
exec timeout 1800 puppet agent --no-daemonize --verbose > /var/log/puppet-agent.log 2>&1
