"""The experiments' screens at 80 by 24, from what real nodes measured."""

import pytest
from answers import replay
from support import too_wide

from lab import cli
from lab.core import terminal
from lab.scenario import commands

# What the lesson tells the student to expect, and the command that comes next.
ENDINGS = {
    ("drift", "en"): ["same on all nodes: 4", "drifted: 0", "drifted: 4", "Next: lab converge"],
    ("drift", "ru"): ["совпадают на всех узлах: 4", "разошлись: 0", "разошлись: 4", "lab converge"],
    ("converge", "en"): ["node3 : ok=3  changed=2", "drifted: 0", "Next: lab idempotent"],
    ("converge", "ru"): ["node1 : ok=3  changed=0", "node3 : ok=3  changed=2", "разошлись: 0"],
    ("idempotent", "en"): ["first run:  node1: ok=3  changed=3", "REWRITTEN", "Next: lab check"],
    ("idempotent", "ru"): [
        "первый запуск:  node1: ok=3  changed=3",
        "второй запуск:  node1: ok=3  changed=0",
        "(файл ПЕРЕЗАПИСАН)",
    ],
    ("check", "en"): ["node2 : ok=3  changed=1", "(as it was: correct)", "Next: lab scale"],
    ("check", "ru"): ["node3 : ok=3  changed=1", "(осталось как было — верно)", "lab scale"],
    ("scale", "en"): ["node after node by script, 3 nodes:", "times as long", "Next: lab clean"],
    ("scale", "ru"): ["по очереди скриптом, 3 узла:", "описанием состояния, 3 узла:", "lab clean"],
}


@pytest.mark.parametrize(("name", "language"), ENDINGS)
def test_an_experiment_fits_and_ends_on_its_result(in_process, monkeypatch, capsys, name, language):
    replay(name, monkeypatch)
    monkeypatch.setattr(terminal, "is_watched", lambda: True)  # Long commands wrap only there.
    monkeypatch.setattr(commands, "confirm_replacing", lambda *_: None)
    assert cli.run([name, "--lang", language]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) <= 60
    assert too_wide(lines, in_process) == []
    for words in ENDINGS[name, language]:
        assert words in "\n".join(lines[-23:])
    assert "any value" not in "\n".join(lines)
