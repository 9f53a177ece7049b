# Where an isolated answer's Ansible runs: a node with Ansible and the lab's part of a play on it.
ARG BASE
FROM ${BASE}

# The exercise is copied to the path that it has on the grader's machine, which may be in /root.
RUN rm /etc/sudoers.d/student && chmod 755 /root && apt-get update \
    && apt-get install -y --no-install-recommends python3-venv rsync git \
    && rm -rf /var/lib/apt/lists/*

ARG PIP_INDEX_URL
COPY requirements.txt authorities.pem /tmp/
RUN python3 -m venv /opt/cm-lab \
    && cat /etc/ssl/certs/ca-certificates.crt >> /tmp/authorities.pem \
    && /opt/cm-lab/bin/pip install --no-cache-dir --cert /tmp/authorities.pem -r /tmp/requirements.txt \
    && rm /tmp/requirements.txt /tmp/authorities.pem

COPY lab/ /opt/cm-lab/src/lab/
RUN python3 -m compileall -q /opt/cm-lab/src \
    && echo /opt/cm-lab/src > "$(echo /opt/cm-lab/lib/python3*/site-packages)/lab.pth"

USER student
# While it waits, the shell also reaps orphaned processes.
ENTRYPOINT ["/bin/sh", "-c", "while true; do sleep 86400 & wait $!; done"]
