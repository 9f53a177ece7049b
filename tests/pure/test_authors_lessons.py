"""Lessons in their author's own shape, checked against measurements of a real run."""

import json
import re
import shutil

import pytest
from released import STORED
from support import ROOT

from lab.lessons import measurements
from lab.scenario import load

CASES = ROOT / "tests/cases/lessons"
SAVED = ("--from", STORED / "measurements.json")
END = "<!-- /lab -->"


def marker(name, content=""):
    return f"<!-- lab: {name} -->{content}{END}"


def text_marker(template, content=""):
    return f"<!-- lab-text:{template}-->{content}{END}"


def saved_with(lab, edit):
    saved = json.loads(SAVED[1].read_text("utf-8"))
    edit(saved)
    return "--from", lab.write("saved.json", json.dumps(saved))


def test_words_and_own_blocks_hold_and_no_byte_changes(offline):
    shutil.copy(CASES / "fresh-words.md", offline.cwd)
    assert offline.json("lesson", "check", "fresh-words.md", *SAVED)["checked"] == 4
    assert offline.json("lesson", "update", "--force", "fresh-words.md", *SAVED)["updated"] == []


def test_markers_in_admonitions_and_tabs_are_checked(offline):
    document = offline.json("lesson", "check", CASES / "stale-in-admonition.md", *SAVED, exit=1)
    assert {each["line"] for each in document["stale"]} >= {8, 12, 18}
    assert document["as_text"] == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_text_marker_is_filled_and_then_rewritten_value_by_value(offline, newline):
    template = (
        "\n> ```\n> {{ converge.apply.node2.task.3 }}: [node2] "
        "{{idempotent.rewritten.node1.mtime.seconds}}"
        "\n> {{ clean }}\n> ```\n> "
    )
    path = offline.cwd / "a.md"
    path.write_bytes(f"> {text_marker(template)}\n".replace("\n", newline).encode())
    offline("lesson", "check", "a.md", *SAVED, exit=1)
    offline("lesson", "update", "a.md", *SAVED)
    filled = path.read_bytes().decode()
    assert re.search(
        rf"> changed: \[node2\] \d{{10}}{newline}> removed: containers lab901-\*,", filled
    )
    path.write_bytes(filled.replace("changed: ", "ok:     ").encode())
    (stale,) = offline.json("lesson", "check", "a.md", *SAVED, exit=1)["stale"]
    assert (stale["line"], stale["printed"], stale["measured"]) == (8, "ok", "changed")
    offline("lesson", "update", "a.md", *SAVED)
    assert path.read_bytes().decode() == filled.replace("changed: ", "changed:     ")


def timed(saved, script, playbook):
    for step, milliseconds in (("script", script), ("playbook", playbook)):
        saved["scenarios"]["scale"][step]["seconds"] = milliseconds / 1000


def test_rounded_timings_hold_and_move_together_in_their_own_forms(offline):
    def lesson(script, playbook, word, adverb):
        return (
            f"<!-- lab-lang: ru -->\n\nЗа {marker('scale.script', script)} и "
            f"{marker('scale.playbook.ms', playbook)} мс: "
            f"почти в {marker('scale.playbook.ratio', word)} "
            f"раз, то есть {marker('scale.playbook.times', adverb)} медленнее.\n"
        )

    path = offline.write("a.md", lesson("1323", "7 598", "шесть", "вшестеро"))
    near = saved_with(offline, lambda saved: timed(saved, 1000, 7000))
    assert offline.json("lesson", "update", "a.md", *near)["updated"] == []
    far = saved_with(offline, lambda saved: timed(saved, 1100, 10700))
    offline("lesson", "update", "a.md", *far)
    assert path.read_text("utf-8") == lesson("1100", "10 700", "десять", "вдесятеро")


def test_a_place_whose_words_would_not_agree_is_left_and_named(offline):
    def lesson(digits):
        word, number = marker("drift.after.drifted", "пять"), marker("drift.after.checked", digits)
        return f"<!-- lab-lang: ru -->\nВсе {word} свойств: {number}"

    path = offline.write("a.md", lesson("5"))
    document = offline.json("lesson", "update", "a.md", *SAVED, exit=1)
    assert [(each["file"], each["line"], each["measured"]) for each in document["left"]] == [
        ("a.md", 2, "4")
    ]
    assert path.read_text("utf-8") == lesson("4")


def with_a_fourth_task(saved, second_changes=0):
    for name, steps in saved["scenarios"].items():
        for step, seen in steps.items():
            for node in seen["nodes"] if seen["tasks"] else []:
                seen["values"][node]["ok"] += 1
                is_spared = name == "scale" and node == "node2"
                seen["values"][node]["changed"] += (
                    second_changes if step == "second" else not is_spared
                )


@pytest.fixture
def course(offline):
    offline("init", "course")
    names = ("converge.apply", "idempotent.second", "check.dry-run", "scale.playbook")
    offline.write("course/l.md", "\n\n".join(map(marker, names)))
    offline.edit(
        "course/demo/scenarios/converge/scenario.yml", "changed: 2}", "changed: 2}  # mine"
    )
    return offline


def files_of(lab):
    return {path: path.read_bytes() for path in (lab.cwd / "course").rglob("*") if path.is_file()}


def test_accept_makes_lesson_and_scenarios_true_and_keeps_their_layout(course):
    saved, before = saved_with(course, with_a_fourth_task), files_of(course)
    assert "--accept" in course("lesson", "update", "course", *saved, exit=1).stdout
    assert files_of(course) == before
    course("lesson", "update", "course", "--accept", *saved)
    used = course.json("lesson", "check", "course/l.md", *saved)["used"]
    assert used[0]["path"] == str(course.cwd / "course/demo/scenarios/converge")
    changed = {path: text for path, text in files_of(course).items() if text != before[path]}
    assert len(changed) == 5
    converge = course.cwd / "course/demo/scenarios/converge/scenario.yml"
    assert b"node3: {ok: 4, changed: 3}  # mine" in changed[converge]
    assert re.sub(rb"\d", b"", changed[converge]) == re.sub(rb"\d", b"", before[converge])


def failing(saved):
    with_a_fourth_task(saved)
    saved["scenarios"]["converge"]["apply"]["tasks"][0]["status"] = "ignored"


def unread(saved):
    with_a_fourth_task(saved)
    saved["scenarios"]["check"]["after"]["values"]["node2"]["workers"] = None


def idle(saved):
    saved["scenarios"]["check"]["dry-run"]["values"]["node2"]["changed"] = 0


@pytest.mark.parametrize(
    ("edit", "exit"),
    [
        (lambda saved: with_a_fourth_task(saved, second_changes=1), 1),
        (failing, 1),
        (unread, 3),
        (idle, 1),
    ],
)
def test_accept_refuses_a_broken_claim_and_then_writes_nothing(course, edit, exit):
    before = files_of(course)
    course("lesson", "update", "course", "--accept", *saved_with(course, edit), exit=exit)
    assert files_of(course) == before


def test_accept_never_edits_what_is_shipped(offline):
    offline.write("a.md", marker("converge.apply"))
    saved = saved_with(offline, with_a_fourth_task)
    assert (
        offline.error("lesson", "update", "a.md", "--accept", *saved, exit=2)["code"]
        == "lesson.shipped"
    )


@pytest.mark.parametrize(
    ("file", "old", "new", "is_refused"),
    [
        ("site.yml", "workers=2", "workers=3", True),
        ("setup-by-hand.sh", "mkdir -p", "mkdir", True),
        ("roles/extra/tasks/main.yml", "ping", "setup", True),
        ("scenarios/converge/scenario.yml", "workers=4/", "workers=5/", True),
        ("scenarios/converge/scenario.yml", "Compare the nodes", "Look", False),
        ("scenarios/tags/site.yml", "hosts", "hosts ", False),
        ("site.yml", "\n", "\r\n", False),
    ],
)
def test_a_save_is_refused_once_what_it_measured_has_changed(course, file, old, new, is_refused):
    course.write("course/demo/roles/extra/tasks/main.yml", "- ping:\n")
    course.edit("course/demo/site.yml", "  tasks:", "  roles: [extra]\n  tasks:")
    prints = measurements.fingerprints(load.load(course.cwd / "course/demo/scenarios/converge"))
    saved = saved_with(course, lambda saved: saved.update(inputs={"converge": prints}))
    course.edit(f"course/demo/{file}", old, new)
    assert (
        course("lesson", "update", "course", *saved, exit=2 * is_refused).stderr.count(
            "was changed"
        )
        == is_refused
    )


@pytest.mark.parametrize(
    ("opening", "content", "is_refused"),
    [
        ("<!-- lab: converge.apply -->", "\n```\nold\n```\n\n## Next\n", True),
        ("<!-- lab: converge.apply -->", "\n\nThe playbook ran.\n\nNow look at it.\n", True),
        (
            "<!-- lab-text:\nok={{ converge.apply.node1.ok }}\n-->",
            "\nok=3\n\n# Next\n\nText.\n",
            True,
        ),
        ("<!-- lab: converge.apply -->", "\nThe output goes here.\n", False),
    ],
)
def test_prose_is_never_written_over(offline, opening, content, is_refused):
    path = offline.write("a.md", opening + content + END)
    offline("lesson", "update", "a.md", *SAVED, exit=2 * is_refused)
    assert (content in path.read_text()) == is_refused


def test_a_folder_its_markers_in_code_and_a_value_that_starts_a_line(offline):
    offline.write(
        "docs/a.md", f"- {marker('drift.after.drifted', '4')} *differ*\n\n`{marker('drift')}`\n"
    )
    (offline.cwd / "docs/other.md").write_bytes("Без маркеров".encode("cp1251"))
    ended = offline("lesson", "check", "docs", *SAVED)
    assert "docs/a.md:1: a comment at the start of a line" in ended.stderr
    assert "does not record what it measured" in ended.stderr
    assert "as in code: 1 (docs/a.md:3)" in ended.stdout


def test_a_scenarios_folder_may_have_a_dot(offline):
    offline("new", "10.02-inventory")
    offline.write("a.md", f"It is {marker('./10.02-inventory.apply.node2.chnaged')}.")
    assert (
        "mean ./10.02-inventory.apply.node2.changed?"
        in offline("lesson", "check", "a.md", exit=2).stderr
    )
