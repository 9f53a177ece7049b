"""--junit FILE: the report is written however the work ends."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from lab.core.errors import BadInput, LabError
from lab.core.files import require_writable, write_atomically
from lab.core.i18n import t
from lab.core.result import Result, carrying


@contextmanager
def reporting(result: Result, path: Path | None, junit: Callable[[str], bytes]) -> Iterator[None]:
    """Like `carrying`. `junit` is told the error, if there was one."""
    if path:
        _require_replaceable(path)
        # If the run is killed, a pipeline must not show the last run's green report.
        write_atomically({path: junit(t("cli.interrupted"))})
    with carrying(result):
        try:
            yield
        except LabError as error:
            if path:
                write_atomically({path: junit(str(error))})
            raise
    if path:
        with carrying(result, is_whole=True):
            write_atomically({path: junit("")})


def _require_replaceable(path: Path) -> None:
    require_writable(path)
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(500)
        if start and b"<testsuite" not in start:
            raise BadInput("files.junit_over", path=path)
