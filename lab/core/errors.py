"""Failures that the user can act on. Each has a message key; its class says whose it is."""

from lab.core.i18n import t


class LabError(Exception):
    def __init__(self, key: str, /, detail: str = "", **values: object) -> None:
        """`detail` is another program's own words, shown under the message."""
        super().__init__(key)
        self.key = key
        self.detail = detail
        self.values = values
        self.heading = ""
        self.hint = ""  # Ours, shown last.

    def __str__(self) -> str:
        message = t(self.key, **self.values)
        if self.heading:
            message = f"{self.heading}: {message}"
        text = "\n  ".join([message, *self.detail.strip("\r\n").rstrip().splitlines()])
        return f"{text}\n{self.hint}" if self.hint else text


class BadInput(LabError):
    """Wrong usage, or a file that cannot be used."""


class BadLine(BadInput):
    """Bad input at a known place in a file."""

    def __init__(self, path: object, line: int, key: str, /, **values: object) -> None:
        super().__init__(key, "", **values)
        self.heading = f"{path}:{line}"


class CannotMeasure(LabError):
    """The lab or this machine is at fault."""


class TooSlow(CannotMeasure):
    """A playbook or a program has missed its deadline."""


class Unattended(BadInput):
    """A playbook waits for a person, and nobody is there."""
