#!/bin/sh
# A real server comes with a package index. One kept in the image would go stale, so a node
# fetches its own, when a package is first asked for.
set -eu

for index in /var/lib/apt/lists/*_Packages*; do
    [ ! -e "$index" ] || exit 0
done
[ "$(id -u)" -eq 0 ] || exec sudo -n "$0"
exec /usr/bin/apt-get update -qq --error-on=any -o Acquire::Retries=0 -o Acquire::http::Timeout=15
