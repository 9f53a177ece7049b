"""The process: signals first, then the command line, then a prompt exit."""

import contextlib
import gc
import os
import sys

from lab.core import interrupt


def main() -> None:
    gc.set_threshold(100_000)  # A command is short, and imports make little garbage.
    code = interrupt.EXIT_CODE
    with contextlib.suppress(KeyboardInterrupt):
        interrupt.install()
        from lab.cli import run

        code = run(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError, KeyboardInterrupt):
            stream.flush()
    # Threads may still be blocked on a dead node or engine; do not wait for them.
    os._exit(code)


if __name__ == "__main__":
    main()
