#!/bin/sh
# Stands in front of apt and apt-get: see fetch-index.sh.
for word in "$@"; do
    case $word in
        install | reinstall | build-dep | download | search | show)
            /usr/local/lib/cm-lab/fetch-index || true
            break
            ;;
    esac
done
exec "/usr/bin/${0##*/}" "$@"
