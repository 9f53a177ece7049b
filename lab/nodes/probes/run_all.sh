#!/bin/sh
# Runs on the host, sent inside the command. Frames each probe's answer: MARK[ ... MARK]
mark=$1 seconds=$2 limit=$3 run_one=$4
shift 4

LC_ALL=C
export LC_ALL

# The deadline covers the whole of run_one, so it also ends a background child of the probe that
# keeps the output open.
deadline=
if command -v timeout >/dev/null; then
    deadline="timeout -s KILL $seconds"
    # BusyBox's ends one process, and the rest would print into the next probe's answer. In a
    # process group of their own, they can be ended below.
    case $(timeout --help 2>&1) in
        *BusyBox*) deadline="setsid $deadline" ;;
    esac
fi

for command in "$@"; do
    printf '%s[' "$mark"
    $deadline sh -c "$run_one" probe "$mark" "$limit" "$command" </dev/null &
    wait $! || kill -9 -$!
    printf '%s]' "$mark"
done 2>/dev/null
