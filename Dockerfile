# One node of the stand: a small Debian server that answers on SSH.
ARG BASE=debian:bookworm-slim
FROM ${BASE}

# Ansible needs the full python3. python3-apt and acl serve its apt module and become_user.
# The package's host keys go: each node gets its own before it starts.
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        openssh-server python3 python3-apt sudo acl procps \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb \
        /etc/ssh/ssh_host_* \
    && useradd --create-home --shell /bin/bash --password '*' student \
    && echo 'student ALL=(ALL:ALL) NOPASSWD: ALL' > /etc/sudoers.d/student \
    && chmod 0440 /etc/sudoers.d/student

COPY stand/sshd.conf /etc/ssh/sshd_config.d/lab.conf
COPY stand/entrypoint.sh /usr/local/sbin/node-entrypoint

ENTRYPOINT ["/bin/sh", "/usr/local/sbin/node-entrypoint"]
