"""A number in its sentence: what it claims, and how to change it and keep the grammar. Pure."""

import math
import re
from dataclasses import dataclass, replace

from lab.core import i18n
from lab.lessons import numerals
from lab.lessons.numerals import ADVERB, Numeral

# A ratio is printed with one decimal.
ROUNDING = 0.0501
_TIMES = re.compile(r"(?P<start>[вВ]о?\s+)?(?P<number>.+?)(?:\s+(?P<noun>раза?|times?))?")
_NEXT_WORD = {
    "en": re.compile(r"[*_`]*\s?[*_`]*([A-Za-z]+)\b(?![=:])"),
    "ru": re.compile(r"[*_`]*\s?[*_`]*([А-Яа-яЁё]+)"),
}
# They stay as they are after any number.
_UNCHANGING = {
    *("ms", "s", "and", "or", "of", "to", "on", "in", "for", "with", "against"),
    *("мс", "с", "и", "или", "из", "на", "в", "у", "против", "а", "по", "для"),
}
_AGREEING_BEFORE = re.compile(
    r"\b(are|were|all|these|those|все|эти|\w+(ись|ся|ли|ют|ят|ны))[*_]*\s$", re.I
)
_ALMOST = re.compile(r"\b(почти|almost|nearly)\s+(в\s+)?$", re.IGNORECASE)
_OVER = re.compile(r"\b((более|больше),?(\s+чем)?|over|more than)\s+(в\s+)?$", re.IGNORECASE)
_COMPARATIVE = re.compile(r"\s+(медленнее|быстрее|дольше|больше|меньше)\b")


@dataclass(frozen=True)
class Place:
    """What stands around a value on its line."""

    language: str
    before: str = ""
    after: str = ""

    @property
    def next_word(self) -> str:
        """One that may have to agree with the number."""
        match = _NEXT_WORD[self.language].match(self.after)
        is_free = not match or match[1].lower() in _UNCHANGING or self.before.endswith("=")
        return "" if is_free or not match else match[1].lower()

    @property
    def lacks_preposition(self) -> bool:
        """«Медленнее» needs «в» before «6 раз»."""
        has_it = re.search(r"\bво?\s+[*_]*$", self.before, re.IGNORECASE)
        return bool(_COMPARATIVE.match(self.after)) and not has_it


@dataclass(frozen=True)
class Ratio:
    """The range of ratios for which the printed words are true."""

    low: float
    high: float
    is_grammatical: bool = True


def count(old: str, amount: int, place: Place) -> str | None:
    """A whole number in the old one's form. None if the words around it might not agree."""
    numeral = numerals.read(old, place.language, amount)
    if not numeral or numeral.decimals or (old.startswith("0") and old != "0"):
        return None if re.search("[а-я]", old, re.IGNORECASE) and place.next_word else str(amount)
    if numeral.amount == amount:
        return old
    return (
        numeral.like_this(amount, place.language) if _still_agrees(numeral, amount, place) else None
    )


def seconds(old: str, amount: float, place: Place) -> str | None:
    """As roughly as the old one. None if that would make it zero."""
    numeral = numerals.read(old, place.language)
    if numeral and numeral.decimals:
        is_shown = round(amount, numeral.decimals)
        return numeral.like_this(amount, place.language) if is_shown else None
    return count(old, round(amount), place) if round(amount) else None


def _still_agrees(old: Numeral, amount: float, place: Place) -> bool:
    with i18n.speaking(place.language):
        forms = i18n.noun_form(old.amount), i18n.noun_form(amount)
    if 1 in (old.amount, amount) and _AGREEING_BEFORE.search(place.before):
        return False
    if not place.next_word:
        return True
    return forms[0] == forms[1] or (old.is_oblique and 0 not in forms)


def _parts(text: str, place: Place) -> tuple[str, Numeral, str] | None:
    match = _TIMES.fullmatch(text)
    numeral = numerals.read(match["number"], place.language) if match else None
    return (match["start"] or "", numeral, match["noun"] or "") if match and numeral else None


def _noun(amount: float, place: Place) -> str:
    with i18n.speaking(place.language):
        return i18n.counted("result.times", amount).split()[1]


def read_ratio(text: str, place: Place) -> Ratio | None:
    if not (parts := _parts(text, place)):
        return None
    start, numeral, noun = parts
    amount = numeral.amount
    noun = noun or (place.next_word if place.next_word in ("раз", "раза") else "")
    fitting = _noun(0.5 if numeral.decimals else amount, place)
    is_grammatical = noun in ("", fitting) and not (noun and not start and place.lacks_preposition)
    if numeral.decimals:
        return Ratio(amount - ROUNDING, amount + ROUNDING, is_grammatical)
    if _OVER.search(place.before):
        return Ratio(amount, amount + 1, is_grammatical)
    above = ROUNDING if _ALMOST.search(place.before) else 0.5
    return Ratio(amount - 0.5, amount + above, is_grammatical)


def ratio(old: str, amount: float, with_noun: bool, place: Place) -> str | None:
    """A ratio in the old one's form, and as roughly. None if that would be broken or untrue."""
    point = "," if place.language == "ru" else "."
    start, numeral, noun = _parts(old, place) or ("", Numeral(0, decimals=1, point=point), "")
    has_noun = bool(noun) or (with_noun and ADVERB not in numeral.forms)
    if (
        numeral.decimals and round(amount, 1).is_integer() and (has_noun or not place.next_word)
    ) or (not old and place.next_word == "раз"):
        numeral = replace(numeral, decimals=0)
    shown = round(amount, 1) if numeral.decimals else math.floor(amount + 0.5)
    if not numeral.decimals and _OVER.search(place.before):
        shown = math.floor(amount)

    number = numeral.like_this(shown, place.language)
    if not number and numeral.forms:  # No adverb goes that far, or «два» has a gender to choose.
        plain = replace(numeral, forms=frozenset({("cardinal", "accusative", "m")}))
        number = plain.like_this(shown, "ru") if place.language == "ru" else str(shown)
        if ADVERB in numeral.forms:
            has_noun, start = True, "в " if place.language == "ru" else ""
    if has_noun and not start and place.lacks_preposition:
        start = "в "
    text = f"{start}{number} {_noun(shown, place)}" if has_noun else f"{start}{number}"
    claim = read_ratio(text, place)
    return text if claim and claim.is_grammatical and claim.low <= amount <= claim.high else None
