# Reads `mutmut results --all true`. A mutant that makes the tests hang was noticed too.
/: (killed|timeout)$/ { killed++; next }
/: / { print; missed++ }
END {
    score = killed ? 100 * killed / (killed + missed) : 0
    printf "%d of %d mutants were killed: %.1f%%\n", killed, killed + missed, score
    exit score < 90
}
