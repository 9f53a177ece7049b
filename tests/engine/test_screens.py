"""What a student sees in a real terminal of 80 by 24."""

import signal
from xml.etree import ElementTree

import pytest
from support import ROOT, in_a_terminal, playbook, screen_of, too_wide, wait_for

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
def test_an_experiment_fits_and_ends_on_its_result(lab, name, language):
    # In Russian from a Russian lesson folder, whose files must measure the same as the English.
    if language == "ru":
        lab("init", ".", "--lang", "ru")
    terminal = in_a_terminal(lab, name, "--lang", language, NO_COLOR="1")
    lines = screen_of(terminal)
    assert terminal.exitstatus == 0, "\n".join(lines)
    assert len(lines) <= 60
    assert too_wide(lines, lab.cwd) == []
    for words in ENDINGS[name, language]:
        assert words in "\n".join(lines[-23:])
    assert "any value" not in "\n".join(lines)
    if (name, language) == ("converge", "en"):
        drawn = ElementTree.parse(ROOT / "docs/converge.svg").iterfind(".//{*}g/{*}text")
        shown = lines[lines.index("[4/6] Compare the nodes") : -5]
        assert "".join(each.text for each in drawn).split() == "\n".join(shown).split()


@pytest.mark.parametrize("language", ["en", "ru"])
def test_the_commands_around_the_experiments_fit(lab, language):
    too_long = []
    for command in ("up --light --nodes 2", "status", "audit", "doctor", "clean", "clean"):
        terminal = in_a_terminal(lab, *command.split(), "--lang", language, NO_COLOR="1")
        lines = screen_of(terminal)
        assert terminal.exitstatus == 0, "\n".join(lines)
        too_long += too_wide(lines)
    assert too_long == []


def test_an_experiment_asks_before_it_takes_the_students_own_nodes(lab):
    lab("up", "--nodes", "1", "--light")
    lab.on("node1", "touch mine")
    for answer, exit, left in (("", 2, "mine"), ("да", 0, "")):
        terminal = in_a_terminal(lab, "drift")
        terminal.expect("Go on")
        terminal.sendline(answer)
        screen_of(terminal)
        assert (terminal.exitstatus, lab.on("node1", "ls")) == (exit, left)
    assert "Go on" not in "".join(screen_of(in_a_terminal(lab, "drift")))


@pytest.mark.parametrize(("command", "advises"), [("play", False), ("run", True)])
def test_after_ctrl_c_clean_is_advised_only_for_what_is_not_the_students(lab, command, advises):
    lab("up", "--light", "--nodes", "2")
    lab("new", "own")
    lab.edit("own/scenario.yml", "echo keep out | sudo tee /etc/motd", "sleep 600")
    lab.write("p.yml", playbook("- command: sleep 600"))
    running = lab.start(command, "p.yml" if command == "play" else "own")
    wait_for(lambda: lab.start("ssh", "node2", "pgrep -fx 'sleep 600'").wait(30) == 0)
    running.send_signal(signal.SIGINT)
    assert ("lab clean" in lab.finish(running, exit=130).stderr) == advises
