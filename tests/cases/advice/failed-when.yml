again-always-changed: only a real import prints
apply-silenced: has to be true for that output
crashed-code-not-read: every code but 0
locked-any-code-1: harmless only together
next-hard-coded: may be typed
refused-ignore-errors: ignore_errors does not hide
refused-list-means-and: only if all of them are
idle-any-code: excuse only the code 1
crashed-known-errors-listed: A list of known errors
