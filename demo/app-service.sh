#!/bin/sh
### BEGIN INIT INFO
# Provides:          app
# Required-Start:
# Required-Stop:
# Default-Start:     2 3 4 5
# Default-Stop:      0 1 6
### END INIT INFO
# A real, tiny service, installed as /etc/init.d/app. Like most, it reads its config only when it
# starts. It serves what it read at http://127.0.0.1:8080/app.conf.
set -eu

daemon() { start-stop-daemon --quiet --pidfile /run/app.pid "$@"; }

case "${1:-}" in
    start)
        daemon --status && exit 0
        mkdir -p /run/app
        cp /opt/app/app.conf /run/app/
        daemon --start --background --make-pidfile --startas /usr/bin/python3 -- \
            -m http.server --bind 127.0.0.1 --directory /run/app 8080
        ;;
    stop) daemon --stop --oknodo --retry 5 --remove-pidfile ;;
    restart) "$0" stop && "$0" start ;;
    status) if daemon --status; then echo "app is running"; else echo "app is stopped"; exit 3; fi ;;
    *) echo "usage: $0 start|stop|restart|status" >&2; exit 2 ;;
esac
