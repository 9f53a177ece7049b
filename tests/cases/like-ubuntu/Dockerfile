# Debian with each way in which Ubuntu's official images differ from Debian's.
ARG BASE
FROM ${BASE}
ENV DEBIAN_FRONTEND=noninteractive
# tzdata comes first, because this early Rust `date` fails its install script.
RUN apt-get update && apt-get install -y --no-install-recommends \
    openssh-server systemd sudo sudo-rs rust-coreutils passwd tzdata

# 24.04 and 26.04: sshd starts at the first connection, uid 1000 is taken, and sources are deb822.
RUN systemctl disable ssh.service && systemctl enable ssh.socket
RUN useradd --uid 1000 --create-home ubuntu
RUN apt modernize-sources -y && rm -f /etc/apt/sources.list /etc/apt/sources.list.bak
RUN printf '#!/bin/sh\nexit 101\n' > /usr/sbin/policy-rc.d && chmod +x /usr/sbin/policy-rc.d

# 26.04: sudo and the core utilities are the Rust ones. It keeps GNU's cp, mv and rm.
RUN dpkg-divert --local --rename /usr/bin/sudo && ln -s /usr/lib/cargo/bin/sudo /usr/bin/sudo
RUN for program in /usr/lib/cargo/bin/coreutils/*; do \
        name=/usr/bin/${program##*/}; \
        case $name in */cp | */mv | */rm | */kill | */more | */hostname | */uptime) continue ;; esac; \
        [ -e "$name" ] || continue; \
        dpkg-divert --quiet --local --no-rename "$name" && ln -sf "$program" "$name"; \
    done
