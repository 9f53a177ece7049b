# One image for all nodes: each runs the agent, and node1 also runs the server.
ARG BASE
FROM ${BASE}
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        puppetserver puppet-agent \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb
COPY puppet.conf /etc/puppet/puppet.conf
COPY start-puppet.sh report.rb /usr/local/bin/
RUN mv /usr/local/bin/report.rb /usr/local/bin/report && chmod 755 /usr/local/bin/report \
    && install -d -o student /etc/puppet/code/environments/production/manifests \
    && install -d -o puppet /run/puppetserver && install -d /var/lib/puppet/history
ENTRYPOINT ["/bin/sh", "-c", "sh /usr/local/bin/start-puppet.sh & exec sh /usr/local/sbin/node-entrypoint"]
