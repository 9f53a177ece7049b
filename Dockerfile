# One node of the stand: a small Debian server that answers on SSH. It boots in two ways: through
# the entry point below as a light node, or through /usr/local/sbin/init with systemd.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

COPY stand/packages.sh stand/dpkg.cfg /tmp/stand/
RUN sh /tmp/stand/packages.sh

COPY stand/ /tmp/stand/
RUN sh /tmp/stand/install.sh && rm -r /tmp/stand

ENTRYPOINT ["/bin/sh", "/usr/local/sbin/node-entrypoint"]
