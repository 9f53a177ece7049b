#!/bin/sh
# Runs on the host, sent as the argument of `sh -c`. Frames each probe's answer: MARK[ ... MARK]
mark=$1 seconds=$2 limit=$3 run_one=$4
shift 4

LC_ALL=C
export LC_ALL

# The deadline covers the whole of run_one, so it also ends a background child of the probe that
# keeps the output open.
deadline=
if command -v timeout >/dev/null; then
    deadline="timeout -s KILL $seconds"
fi

for command in "$@"; do
    printf '%s[' "$mark"
    $deadline sh -c "$run_one" probe "$mark" "$limit" "$command" </dev/null
    printf '%s]' "$mark"
done 2>/dev/null
