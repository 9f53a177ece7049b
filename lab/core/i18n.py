"""Words in the user's language.

t("stand.busy", name="lab901")      # [busy] in messages/stand.toml
counted("common.nodes", 3)          # "3 nodes", "3 узла"
"""

import functools
import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

LANGUAGES = ("en", "ru")

language = "en"


def from_environment(environ: Mapping[str, str]) -> str:
    for name in ("LAB_LANG", "LC_ALL", "LC_MESSAGES", "LANG"):
        if environ.get(name):
            return "ru" if environ[name].lower().startswith("ru") else "en"
    return "en"


@contextmanager
def speaking(chosen: str) -> Iterator[None]:
    global language
    previous, language = language, chosen
    try:
        yield
    finally:
        language = previous


@functools.cache
def _catalog(area: str) -> dict[str, Any]:
    # pathlib is avoided here: importing it would show in the time of `lab --help`.
    path = os.path.join(os.path.dirname(__file__), "messages", f"{area}.toml")  # noqa: PTH118, PTH120
    with open(path, "rb") as file:  # noqa: PTH123
        return tomllib.load(file)


def _entry(key: str) -> Any:
    area, name = key.split(".", 1)
    return _catalog(area)[name][language]


def t(key: str, /, **values: object) -> str:
    return str(_entry(key)).format(**values)


def number(value: float) -> str:
    """At most one decimal, with the language's decimal sign."""
    text = f"{value:.1f}".removesuffix(".0")
    return text.replace(".", ",") if language == "ru" else text


def noun_form(amount: float) -> int:
    """Which of a noun's forms follows: one, many; in Russian one, few, many."""
    if language == "en":
        return 0 if amount == 1 else 1
    if amount % 1 or (amount % 10 in (2, 3, 4) and amount % 100 not in (12, 13, 14)):
        return 1
    return 0 if amount % 10 == 1 and amount % 100 != 11 else 2


def counted(key: str, amount: float) -> str:
    """The amount with its noun, whose forms the entry lists."""
    amount = round(amount, 1)
    return f"{number(amount)} {_entry(key)[noun_form(amount)]}"


def some_of(names: Sequence[str], most: int = 4) -> str:
    """The first few, and how many more there are."""
    names = list(dict.fromkeys(names))
    if len(names) <= most:
        return ", ".join(names)
    return t("result.and_more", names=", ".join(names[: most - 1]), count=len(names) - most + 1)
