"""The "did you mean" of error messages."""

import difflib
from collections.abc import Iterable

from lab.core.i18n import t


def nearest(word: str, choices: Iterable[str]) -> str:
    return next(iter(difflib.get_close_matches(word, list(choices), n=1, cutoff=0)), "")


def suggest_if_close(word: str, choices: Iterable[str]) -> str:
    """The question, with a space after it, or nothing if no choice is like the word."""
    close = difflib.get_close_matches(word, list(choices), n=1, cutoff=0.7)
    return t("cli.did_you_mean", nearest=close[0]) if close else ""
