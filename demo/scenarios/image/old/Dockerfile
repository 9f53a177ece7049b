ARG BASE
FROM ${BASE}
RUN mkdir /opt/app && printf 'port=8080\nworkers=2\ntimeout=30\n' > /opt/app/app.conf
