"""What grading decides before any node starts."""

import json
import random
import shlex
import shutil
import subprocess

import pytest
import yaml
from support import ROOT, too_wide

from lab.core.i18n import some_of
from lab.render import commands, layout


@pytest.fixture
def handed_in(offline):
    offline("exercise", "start", "first-playbook", ".")
    shutil.copy(ROOT / "tests/cases/answers/first-playbook.tab.yml", offline.cwd / "site.yml")
    return offline


@pytest.mark.parametrize(
    ("language", "words"), [("en", "There is a tab"), ("ru", "В этой строке табуляция")]
)
def test_a_tab_is_graded_with_no_engine_and_ends_on_its_line(handed_in, language, words):
    ended = handed_in("exercise", "grade", "--lang", language, env={"COLUMNS": "80"}, exit=1)
    lines = ended.stdout.splitlines()
    assert lines[-2].startswith(f"site.yml:8: {words}")
    assert len(lines) <= 24
    assert too_wide(lines, handed_in.cwd) == []


def test_what_was_not_reached_has_not_failed(handed_in):
    document = handed_in.json("exercise", "grade", "--junit", "r.xml", exit=1)
    assert (document["scenarios"][0]["status"], document["scenarios"][0]["steps"]) == (
        "mismatch",
        [],
    )
    assert "state" in document["not_reached"]
    report = (handed_in.cwd / "r.xml").read_text()
    assert (report.count("<failure"), report.count("<skipped")) == (1, 6)


def choose_grader(lab, reference):
    lab("new", "--exercise", "easy")
    lab.write(".lab-exercise.json", json.dumps({"format": 1, "exercise": str(reference)}))


@pytest.mark.parametrize("command", ["grade", "try"])
@pytest.mark.parametrize("reference", ["easy", "{cwd}/easy", ".lab-exercise/../easy"])
def test_somebodys_folder_cannot_choose_an_exercise_of_its_own(handed_in, command, reference):
    choose_grader(handed_in, reference.format(cwd=handed_in.cwd))
    assert handed_in.error("exercise", command, exit=2)["code"] == "exercise.not_own"
    shutil.rmtree(handed_in.cwd / "easy")
    chosen = handed_in.json("exercise", "grade", "--exercise", "first-playbook", exit=3)
    assert (chosen["scenarios"][0]["name"], chosen["isolated"]) == ("first-playbook", True)


def test_only_a_folder_that_this_user_started_is_graded_on_this_machine(offline):
    def is_isolated(folder, exit=3):  # With no engine, only the folder's own tab is found.
        return offline.json("exercise", "grade", folder, exit=exit)["isolated"]

    offline("exercise", "start", "first-playbook", "own")
    shutil.copy(ROOT / "tests/cases/answers/first-playbook.tab.yml", offline.cwd / "own/site.yml")
    offline("exercise", "hint", "own")
    (offline.cwd / "own").rename(offline.cwd / "moved")
    assert not is_isolated("moved", exit=1)

    shutil.copytree(offline.cwd / "moved", offline.cwd / "copy")
    shutil.make_archive(offline.cwd / "sent", "zip", offline.cwd / "moved")
    offline("exercise", "hint", "copy")
    assert (is_isolated("copy"), is_isolated("sent.zip")) == (True, True)
    assert "site.yml" in offline.json("exercise", "start", "first-playbook", "copy")["kept"]
    assert not is_isolated("copy", exit=1)


@pytest.mark.parametrize("options", [(), ("--exercise", "first-playbook")])
def test_a_folder_that_poses_as_a_lesson_folder_replaces_no_built_in_exercise(offline, options):
    offline("init", ".")
    offline("new", "--exercise", "demo/exercises/first-playbook")
    offline.write(".lab-exercise.json", '{"format": 1, "exercise": "first-playbook"}')
    assert offline.json("exercise", "grade", *options, exit=2)["grader"]["built_in"]


def test_validation_catches_the_starter_in_a_command(offline):
    offline("new", "--exercise", "own")
    offline("run", "--validate", "own")
    offline.edit("own/scenario.yml", '"$LAB_ANSWER/NOTES.md"', "starter/NOTES.md")
    assert "LAB_ANSWER" in offline.error("run", "--validate", "own", exit=2)["message"]
    offline("exercise", "start", "./own", "work")  # Such an exercise has always opened.


def without_names(value):
    if isinstance(value, list):
        return [without_names(each) for each in value]
    return {
        key: without_names(v) if key == "tasks" else v for key, v in value.items() if key != "name"
    }


def test_the_russian_files_differ_only_in_their_words(offline):
    offline("init", ".", "--lang", "ru")
    sides = [offline.cwd / "demo", ROOT / "demo"]
    russian, english = (yaml.safe_load((side / "site.yml").read_text("utf-8")) for side in sides)
    assert russian != english
    assert without_names(russian) == without_names(english)
    russian, english = ((side / "setup-by-hand.sh").read_text("utf-8") for side in sides)
    assert russian != english
    assert russian.partition("    ssh -F")[2] == english.partition("    ssh -F")[2] != ""


def test_a_continued_command_means_the_same_to_a_shell():
    chance = random.Random(2)
    for _ in range(40):
        words = [" ".join(chance.choices(["ab", "it's", "$x", "\\", '"'], k=6)) for _ in range(5)]
        line = shlex.join(["printf", "%s|", *words]) + ' "one two  three four five" plain\\ word'
        lines = commands.continued(line, 45)
        assert len(lines) > 1
        printed = subprocess.check_output(["sh", "-c", "\n".join(lines)], text=True, timeout=20)
        assert printed == "|".join([*words, "one two  three four five", "plain word", ""])


def test_a_long_line_breaks_at_a_column_and_a_node_is_named_once():
    line = "node1 after:  1798209488.387218669  (as it was: correct)"
    assert layout.fit([line], 45) == [
        "node1 after:  1798209488.387218669",
        "  (as it was: correct)",
    ]
    assert some_of(["node1", "node2", "node3"] * 2) == "node1, node2, node3"
