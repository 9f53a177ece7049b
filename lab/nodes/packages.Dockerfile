# A node that has an exercise's packages on its own disk, ready to install.
ARG BASE
FROM ${BASE}

COPY download-packages.sh packages.txt /tmp/packages/
RUN sh /tmp/packages/download-packages.sh && rm -r /tmp/packages
