# One image for all nodes: each runs a minion, and node1 also runs the master.
ARG BASE
FROM ${BASE}

# Debian has no Salt, so it comes from PyPI. One of its dependencies has to be compiled.
ARG PIP_INDEX_URL
COPY authorities.pem /tmp/
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        python3-venv python3-dev gcc libc6-dev \
    && python3 -m venv /opt/salt \
    && cat /etc/ssl/certs/ca-certificates.crt >> /tmp/authorities.pem \
    && PIP_CERT=/tmp/authorities.pem /opt/salt/bin/pip install --no-cache-dir salt==3008.4 \
    && ln -s /opt/salt/bin/salt* /usr/local/bin/ \
    && apt-get purge -y --autoremove python3-dev gcc libc6-dev \
    && rm -rf /tmp/authorities.pem /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb

COPY master minion /etc/salt/
COPY start-salt.sh /usr/local/bin/
RUN install -d -o student /srv/salt
ENTRYPOINT ["/bin/sh", "-c", "sh /usr/local/bin/start-salt.sh & exec sh /usr/local/sbin/node-entrypoint"]
