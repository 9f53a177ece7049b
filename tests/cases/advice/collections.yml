apply-short-name: needs its full name
apply-written-with-copy: another module does not count
follows-hard-coded: and not a number
listed-by-name: the path of the archive
listed-newest: the archive of 1.1.0
listed-unpacked-by-hand: unpacked by hand
state-copied-module: A copy of the module
