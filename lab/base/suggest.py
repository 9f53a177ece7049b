"""The "did you mean" of error messages."""

import difflib
from collections.abc import Iterable


def nearest(word: str, choices: Iterable[str]) -> str:
    return next(iter(difflib.get_close_matches(word, list(choices), n=1, cutoff=0)), "")
