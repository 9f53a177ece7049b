# A cloud gives a new machine its user-data over the network. A NoCloud seed is the same in files.
ARG BASE
FROM ${BASE}
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends cloud-init \
    && rm -rf /var/lib/apt/lists/* /var/cache/apt/*.bin /var/cache/apt/archives/*.deb
COPY lab.cfg /etc/cloud/cloud.cfg.d/99-lab.cfg
COPY user-data meta-data /var/lib/cloud/seed/nocloud/
