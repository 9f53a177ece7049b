"""`lab prove` on the screen: what was spoiled, and the scorecard."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from lab.base.i18n import counted, t
from lab.base.terminal import Styled, one_line
from lab.facts.secrets import Secrets
from lab.facts.verdict import Verdict
from lab.features.playbook import screen
from lab.features.playbook.prove.damage import Damage
from lab.features.playbook.prove.healing import Spoiled
from lab.render import layout
from lab.render.properties import some_of

if TYPE_CHECKING:
    from lab.features.playbook.prove.result import Scorecard

MOST_SPOILED = 20
MOST_CAUSE_LINES = 13
# In a role for several systems most tasks are skipped, and a list of them would bury the rest.
_ONLY_COUNTED = ("skipped",)


def damage_in_words(damage: Damage, secrets: Secrets) -> str:
    target = one_line(secrets.mask(damage.target))
    if damage.kind == "edit" and secrets.covers(damage.target):
        return t("prove.damage_secret", target=target)
    old, new = (layout.cut(side.strip(), 40) for side in (damage.old, damage.new))
    return t(f"prove.damage_{damage.kind}", target=target, old=old, new=new)


def spoiled(found: Sequence[Spoiled], secrets: Secrets, width: int) -> list[str]:
    """What stayed comes first, so that it is never among the lines that are only counted."""
    rows = []
    for each in sorted(found, key=lambda each: each.outcome == "healed"):
        what = damage_in_words(each.damage, secrets)
        rows.append([t(f"prove.outcome_{each.outcome}"), f"{each.node}: {what}"])
    lines = [layout.cut(line, width - 2) for line in layout.columns(rows)]
    return layout.indent(layout.at_most(lines, MOST_SPOILED), 2)


def scorecard(card: "Scorecard", width: int) -> list[str]:
    listed = [note for note in card.notes if note.kind not in _ONLY_COUNTED]
    notes = screen.notes(listed, width)
    if skipped := len(card.notes) - len(listed):
        notes = [*layout.wrap(t("prove.tasks_skipped", count=skipped), width), *notes]

    nodes = f"{counted('result.nodes', len(card.hosts))} ({some_of(card.hosts)})"
    table = layout.wrap(f"{card.playbook}: {nodes}", width, style="bold")
    words = {
        name: layout.verdict_word(claim.verdict, is_crash=True)
        for name, claim in card.claims.items()
    }
    room = layout.widest(words.values()) + 2
    for name, claim in card.claims.items():
        start = f"  {name:<12}{layout.pad(words[name], room)}"
        for line in layout.wrap(claim.summary, width, start):
            table.append(Styled(line, words[name].style))

    failed = card.first_failed
    if not failed:
        is_whole = all(claim.verdict is Verdict.MATCH for claim in card.claims.values())
        closing = layout.verdict(
            Verdict.MATCH, t("prove.holds" if is_whole else "prove.holds_in_part"), width
        )
        return [*layout.paragraphs(notes, table), *closing]
    *evidence, cure = failed.cause
    cause = []
    for line in evidence:
        cause += layout.wrap(line, width)
    cause = layout.at_most(cause, MOST_CAUSE_LINES - 4) + layout.wrap(cure, width, style="bold")
    return [*layout.paragraphs(notes, table), *cause]
