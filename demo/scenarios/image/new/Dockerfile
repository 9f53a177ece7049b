ARG BASE
FROM ${BASE}
RUN mkdir /opt/app && printf 'port=8080\nworkers=8\ntimeout=30\n' > /opt/app/app.conf
