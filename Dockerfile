# One node of the stand: a small server that answers on SSH. It boots in two ways: through
# the entry point below as a light node, or through /usr/local/sbin/init with systemd.
ARG BASE=debian:trixie-slim
FROM ${BASE}

# The system's name, as in --os, and what it gets beyond the common packages.
ARG SYSTEM=debian-13
ARG EXTRA_PACKAGES
COPY stand/packages.sh stand/dpkg.cfg /tmp/stand/
RUN sh /tmp/stand/packages.sh
# Containers inherit it.
LABEL cm-lab.os=${SYSTEM}

COPY stand/ /tmp/stand/
RUN sh /tmp/stand/install.sh && rm -r /tmp/stand

ENTRYPOINT ["/bin/sh", "/usr/local/sbin/node-entrypoint"]
