# In the pull model every node carries an agent, which is why this image is larger.
ARG BASE
FROM ${BASE}
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ansible-core git \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb
COPY pull-timer.sh /usr/local/sbin/pull-timer
ENTRYPOINT ["/bin/sh", "-c", "sh /usr/local/sbin/pull-timer & exec sh /usr/local/sbin/node-entrypoint"]
