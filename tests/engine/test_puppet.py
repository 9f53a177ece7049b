"""Its server takes a minute to start, and its image is large, so these are not part of CI."""

import pytest
from support import copy_guides, in_a_terminal, screen_of, step, too_wide

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("language", ["en", "ru"])
def test_it_passes_and_fits(lab, language):
    lab("init", ".")
    terminal = in_a_terminal(lab, "run", "puppet", "--lang", language, NO_COLOR="1")
    terminal.timeout = 1200
    lines = screen_of(terminal)
    assert terminal.exitstatus == 0, "\n".join(lines)
    steps = lines[next(n for n, line in enumerate(lines) if line.startswith("[1/")) :]
    assert (len(steps) <= 57, too_wide(steps)) == (True, [])


def test_a_broken_manifest_fails_it(lab):
    lab("init", ".")
    lab.edit("demo/scenarios/puppet/site.pp", "owner => 'appuser', ", "")
    path = lab.cwd / "demo/scenarios/puppet/scenario.yml"
    path.write_text(path.read_text("utf-8").partition("  - id: drift")[0], "utf-8")
    enrolled = step(lab.json("run", "puppet", exit=1), "enrolled")
    assert [enrolled["actual"]["node2"][name] for name in ("owner", "workers")] == ["root", "2"]


def test_the_guides_numbers_are_true(lab):
    guides = copy_guides(lab.cwd, of_puppet=True)
    assert lab.json("lesson", "check", *guides)["checked"] >= 4
