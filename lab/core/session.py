"""One run of the command: the shared options, and where a long feature shows its progress."""

import os
import re
from collections.abc import Iterable
from contextlib import ExitStack

from lab.core import terminal
from lab.core.errors import BadInput
from lab.core.limits import DEFAULT_STAND


class Session:
    def __init__(self, arguments: list[str]) -> None:
        self.arguments = arguments
        self.chosen_stand = self._usual_stand = os.environ.get("LAB_STAND") or DEFAULT_STAND
        self.json = False
        self.verbose = False
        self.at_exit = ExitStack()  # Also after Ctrl-C, or a result that could not be printed.

    @property
    def stand(self) -> str:
        # The name goes into container names and a socket path. Only temporary stands have a dot.
        if not re.fullmatch(r"[a-zA-Z0-9][\w-]{0,23}(-tmp\.[0-9a-f]{6})?", self.chosen_stand, re.A):
            raise BadInput("cli.bad_stand", name=self.chosen_stand)
        return self.chosen_stand

    @property
    def stand_option(self) -> str:
        """What a suggested command needs, to reach the same stand from the user's shell."""
        return "" if self.stand == self._usual_stand else f" --stand {self.stand}"

    def show(self, lines: Iterable[str]) -> None:
        """With --json, stdout is kept for the one document."""
        if not self.json:
            terminal.show(lines)
