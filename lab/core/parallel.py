"""One function over many items at once, in a way that Ctrl-C can leave."""

import threading
from collections import deque
from collections.abc import Callable, Iterable
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Watch = Callable[[], None]


def in_parallel(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    watch: Watch | None = None,
    workers: int = 32,
) -> list[Result]:
    """Results in the items' order. `watch` runs about once a second and may raise to give up.

    ThreadPoolExecutor does not fit: it joins its threads, and one may hang on a paused node.
    """
    waiting = deque(enumerate(items))
    results: dict[int, Result] = {}
    failures: list[Exception] = []

    def worker() -> None:
        while True:
            try:
                index, item = waiting.popleft()
            except IndexError:
                return
            try:
                results[index] = work(item)
            except Exception as error:
                failures.append(error)
                waiting.clear()

    threads = [
        threading.Thread(target=worker, daemon=True) for _ in range(min(workers, len(waiting)))
    ]
    try:
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(1)
            while thread.is_alive():
                if watch:
                    watch()
                thread.join(1)
    finally:
        waiting.clear()
    if failures:
        raise failures[0]
    return [results[index] for index in sorted(results)]
