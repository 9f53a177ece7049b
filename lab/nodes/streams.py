"""A pull or a build, read to its end. Both report failure inside the stream, and may hang."""

import time
from collections import deque
from collections.abc import Callable, Iterable
from typing import Any

from lab.core import terminal
from lab.core.deadlines import stretched
from lab.core.i18n import t
from lab.core.parallel import in_parallel
from lab.nodes.engine import EngineRefused, engine_errors

MOST_SECONDS = 1200


def follow(start: Callable[[], Iterable[dict[str, Any]]], silence: float = MOST_SECONDS) -> None:
    recent: deque[str] = deque(maxlen=8)
    began = heard = time.monotonic()

    def read(_: None) -> None:
        nonlocal heard
        with engine_errors():
            for message in start():
                heard = time.monotonic()
                if "error" in message or "errorDetail" in message:  # Newer engines drop the first.
                    words = message.get("error") or message["errorDetail"].get("message", "")
                    raise EngineRefused(0, "\n".join([*recent, words]))
                text = message.get("stream") or message.get("status") or ""
                for line in filter(str.strip, terminal.without_colour(text).splitlines()):
                    recent.append(line)
                    terminal.progress(line)

    def watch() -> None:
        now = time.monotonic()
        if now - heard > stretched(silence) or now - began > stretched(MOST_SECONDS):
            raise EngineRefused(0, "\n".join([*recent, t("stand.stalled")]))

    in_parallel(read, [None], watch)
