"""A proof's notes, and its table of predicted beside real."""

from collections.abc import Sequence

from lab.base.i18n import t
from lab.features.playbook.findings import Note, Prediction
from lab.render import layout
from lab.render.properties import some_of


def notes(found: Sequence[Note], width: int) -> list[str]:
    lines = []
    for kind in dict.fromkeys(note.kind for note in found):
        lines += layout.wrap(t(f"proof.note_{kind}"), width, style="yellow")
        items = []
        for note in found:
            if note.kind == kind:
                items.append(": ".join(filter(None, (some_of(note.hosts), note.task, note.detail))))
        lines += layout.indent(layout.fit(layout.at_most(items, 20), width - 2), 2)
    return lines


def predictions(compared: Sequence[Prediction], width: int) -> list[str]:
    alike: dict[tuple[str, str | None, str | None, bool], list[str]] = {}
    for each in compared:
        alike.setdefault((each.task, each.predicted, each.real, bool(each.surprise)), []).append(
            each.host
        )
    rows = [t("proof.prediction_columns").split("|")]
    for (task, predicted, real, differs), hosts in alike.items():
        name, where = layout.cut(task, max(20, width - 48)), some_of(list(dict.fromkeys(hosts)))
        rows.append([name, where, predicted or "-", real or "-", "<-" if differs else ""])
    return layout.columns(rows) if alike else []
