#!/bin/sh
# The lesson's name for the lab: ./lab-cm-concepts.sh drift|converge|idempotent|check|scale|clean
set -eu

# From any other place, come here, so that the lab uses this folder's demo/.
case "$(pwd -P)/" in
    "$(cd -- "$(dirname -- "$0")" && pwd -P)"/*) ;;
    *) cd -- "$(dirname -- "$0")" ;;
esac

installed="@SCRIPTS@"
PATH="$PATH:$installed"
if ! command -v cm-lab >/dev/null; then
    echo "cm-lab is not installed / cm-lab не установлен: pipx install PATH-OR-URL" >&2
    exit 3
fi
exec cm-lab "$@"
