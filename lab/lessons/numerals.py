"""A number as an author wrote it: in digits, in groups, rounded, or as a word in any form. Pure."""

import functools
import re
from dataclasses import dataclass
from itertools import product

from num2words import num2words

# A larger number that is written out holds while it is true, and is otherwise left to its author.
LARGEST_WORD = 200
_DIGITS = re.compile(r"(\d{1,3}(?:([ \u00a0\u202f\u2009])\d{3})+|\d{1,12})(?:([.,])(\d{1,9}))?")
_WITH_COMMAS = re.compile(r"\d{1,3}(,\d{3})+")
_CASES = ("nominative", "genitive", "dative", "accusative", "instrumental", "prepositional")
# num2words has neither the collective numerals nor the adverbs made from them.
_COLLECTIVE = {
    **{2: "двое", 3: "трое", 4: "четверо", 5: "пятеро", 6: "шестеро"},
    **{7: "семеро", 8: "восьмеро", 9: "девятеро", 10: "десятеро"},
}

Form = tuple[str, str, str]  # Its kind, case and gender.
ADVERB: Form = ("adverb", "", "")


@dataclass(frozen=True)
class Numeral:
    amount: float
    forms: frozenset[Form] = frozenset()  # Of a word: all that it could be.
    capital: bool = False
    group: str = ""
    decimals: int = 0
    point: str = ""

    @property
    def is_oblique(self) -> bool:
        """In these cases a Russian noun is simply plural after any number but one."""
        return bool(self.forms) and all(case not in ("", *_CASES[::3]) for _, case, _ in self.forms)

    def like_this(self, amount: float, language: str) -> str | None:
        """None where the form does not exist for that number, or the old word does not tell it."""
        if not self.forms:
            whole, _, fraction = f"{amount:,.{self.decimals}f}".partition(".")
            return whole.replace(",", self.group) + (self.point + fraction if fraction else "")
        words = _words(round(amount), language)
        candidates = {words.get(form) for form in self.forms}
        word = candidates.pop() if len(candidates) == 1 else None
        return word.capitalize() if word and self.capital else word


@functools.cache
def read(text: str, language: str, likely: int = 0) -> Numeral | None:
    if language == "en" and _WITH_COMMAS.fullmatch(text):
        return Numeral(int(text.replace(",", "")), group=",")
    if match := _DIGITS.fullmatch(text):
        whole, group, point, fraction = match.groups("")
        amount = float(re.sub(r"\D", "", whole) + f".{fraction or 0}")
        return Numeral(amount, group=group, decimals=len(fraction), point=point)
    if not re.fullmatch(r"[^\W\d_]+([\s-]+[^\W\d_]+)*", text):
        return None
    for number in (likely, *range(LARGEST_WORD + 1)):
        if forms := _forms_by_word(number, language).get(_plain(text)):
            return Numeral(number, frozenset(forms), capital=text[0].isupper())
    return None


def _plain(spelling: str) -> str:
    return " ".join(
        spelling.lower().replace("ё", "е").replace("нул", "нол").replace("-", " ").split()
    )


@functools.cache
def _forms_by_word(number: int, language: str) -> dict[str, list[Form]]:
    forms: dict[str, list[Form]] = {}
    for form, word in _words(number, language).items():
        forms.setdefault(_plain(word), []).append(form)
    return forms


def spells(word: str, number: int, language: str) -> bool:
    """Whether it is that count in words. An ordinal is no count."""
    forms = _forms_by_word(number, language).get(_plain(word), [])
    return any(kind != "ordinal" for kind, _, _ in forms)


@functools.cache
def _words(number: int, language: str) -> dict[Form, str]:
    if language == "en":
        words = {(kind, "", ""): num2words(number, to=kind) for kind in ("cardinal", "ordinal")}
        return words | ({ADVERB: "twice"} if number == 2 else {})
    words = {}
    for kind, case, gender in product(("cardinal", "ordinal"), _CASES, "mfn"):
        words[kind, case, gender] = num2words(
            number, lang="ru", to=kind, case=case, gender=gender, animate=False
        )
    if collective := _COLLECTIVE.get(number):
        words["collective", "nominative", ""] = collective
        stem = collective[:-1] + ("и" if number < 4 else "ы")
        for case, ending in (("genitive", "х"), ("dative", "м"), ("instrumental", "ми")):
            words["collective", case, ""] = stem + ending
        words[ADVERB] = f"в{collective}"
    return words
