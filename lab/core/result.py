"""What a feature returns. Its `fields` are public: docs/commands.md lists them."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lab.core.verdict import Verdict

JSON_FORMAT = 1


class Result(ABC):
    @property
    def verdict(self) -> Verdict:
        return Verdict.OK

    def finish(self) -> int:
        """Called once the result is printed. Returns the exit code."""
        return self.verdict.exit_code

    @abstractmethod
    def fields(self) -> dict[str, Any]: ...

    @abstractmethod
    def lines(self, width: int) -> list[str]:
        """The screen, apart from what was shown while the feature ran."""

    def document(self) -> dict[str, Any]:
        return {"format": JSON_FORMAT, "status": self.verdict, **self.fields()}


class Unfinished(Exception):
    """An error or a Ctrl-C, with the result as far as it had got."""

    def __init__(self, cause: BaseException, so_far: Result, is_whole: bool) -> None:
        self.cause = cause
        self.so_far = so_far
        self.is_whole = is_whole


@contextmanager
def carrying(so_far: Result, is_whole: bool = False) -> Iterator[None]:
    """Keep what was measured if the work inside fails. `is_whole`: only saving it is left."""
    try:
        yield
    except (Exception, KeyboardInterrupt) as error:
        raise Unfinished(error, so_far, is_whole) from error
