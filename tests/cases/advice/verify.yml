exact-only-readers: Compare the whole mode
healthy-always-fails: Only its owner can read the key
key-repairs: file would repair it
longer-answer-in-the-version: only the beginning
next-hard-coded: The wanted version is running
page-only-the-port: The port was open
version-substring: compare the whole answer
