#!/bin/sh
# Stands in front of apt, apt-get and apt-cache: see fetch-index.sh.
for word in "$@"; do
    case $word in
        install | reinstall | satisfy | build-dep | download | search | show | policy | madison | \
            upgrade | dist-upgrade | full-upgrade)
            /usr/local/lib/cm-lab/fetch-index || true
            break
            ;;
    esac
done
exec "/usr/bin/${0##*/}" "$@"
