"""Ctrl-C, SIGTERM and a closed terminal all become one KeyboardInterrupt with a deadline."""

import os
import signal
import sys

EXIT_CODE = 130
CLEAN_UP_SECONDS = 2.3

requested = False


def install() -> None:
    if sys.platform == "win32":
        return
    own_pid = os.getpid()

    def on_signal(*_: object) -> None:
        global requested
        if os.getpid() != own_pid:  # A child, between fork and exec.
            os._exit(EXIT_CODE)
        if requested:  # A second Ctrl-C must not cut the clean-up short.
            return
        requested = True
        signal.signal(signal.SIGALRM, lambda *_: os._exit(EXIT_CODE))
        signal.setitimer(signal.ITIMER_REAL, CLEAN_UP_SECONDS)
        raise KeyboardInterrupt

    def on_unraisable(event: "sys.UnraisableHookArgs") -> None:
        # Python drops an interrupt that lands in a finalizer, so raise it again a moment later.
        global requested
        if event.exc_type is KeyboardInterrupt:
            requested = False
            signal.signal(signal.SIGALRM, on_signal)
            signal.setitimer(signal.ITIMER_REAL, 0.01)
        elif not requested:
            sys.__unraisablehook__(event)

    sys.unraisablehook = on_unraisable
    signal.signal(signal.SIGINT, on_signal)
    signal.signal(signal.SIGTERM, on_signal)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # Leave nohup working.
        signal.signal(signal.SIGHUP, on_signal)
