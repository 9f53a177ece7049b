#!/bin/sh
# Prints one probe's answer: STDOUT MARK: LAST-LINE-OF-STDERR MARK: EXIT-CODE
# Nothing is written to disk, and built-ins do what they can: starting programs is most of an
# audit's time. The values stay in $1 to $3, so that the probe inherits no variable of ours.

# run_probe MARK COMMAND. A pipeline loses the exit code, so it goes out as stderr's last line.
run_probe() {
    (eval "set --; $2") 3>&-
    printf '\n%s:%s' "$1" $? >&2
}

# end_of_stderr MARK. The exit code's line has no newline, so `read` leaves it in $line.
end_of_stderr() {
    complaint=
    while read -r line; do
        complaint=${line:-$complaint}
    done
    printf '%s:%.400s%s' "$1" "$complaint" "$line"
}

# Descriptor 3 takes the capped stdout past the pipe that carries stderr.
{
    { run_probe "$1" "$3" | head -c "$2" >&3; } 2>&1 | end_of_stderr "$1"
} 3>&1
