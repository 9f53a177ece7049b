"""Chapters and exams, with no engine."""

import json
import shutil
from datetime import UTC, datetime, timedelta

import pytest
from homework import GOOD, GREETING
from learning import Terminal
from support import too_wide

from lab.core import i18n
from lab.core.verdict import Verdict
from lab.homework.course_progress import Sitting, TaskMark
from lab.homework.points import Grade
from lab.learn import exam, opening, screen
from lab.learn.exam_result import Marks

CHAPTERS = """\
chapters:
  - {title: {en: Beginnings}, starts_with: a, page: one.md}
  - {title: {en: Endings}, starts_with: c}
"""
PAGE = "# Gone\n\nIt took <!-- lab: x.y -->two<!-- /lab --> runs.\n<!-- lab-text:\nz\n-->\nEnd.\n"


@pytest.fixture
def author(offline):
    for name in "abc":
        shutil.copytree(GREETING, offline.cwd / "source" / name)
        section = f"exercise:\n  hints: [{{en: first}}]\n  revise: [about-{name}]\n"
        offline.edit(f"source/{name}/scenario.yml", "exercise:\n", section)
    offline.trust("source/a", "source/b", "source/c")
    offline.write("source/one.md", PAGE)
    return offline


@pytest.fixture
def candidate(author):
    author.write("source/lab-course.yml", "exam_minutes: 90\n")
    author("learn", "exam", "--course", "source")
    return author


def set_clock_back(lab, minutes):
    path = lab.cwd / "exam/.lab-course.json"
    saved = json.loads(path.read_text())
    saved["exam"]["started"] = (datetime.now(UTC) - timedelta(minutes=minutes)).isoformat()
    path.write_text(json.dumps(saved))


@pytest.mark.parametrize("is_packed", [False, True])
def test_a_chapters_page_comes_once_without_its_markers_and_the_list_has_titles(author, is_packed):
    author.write("source/lab-course.yml", CHAPTERS)
    author("exercise", "pack", "source", "c.zip")
    first = author("learn", "--course", "c.zip" if is_packed else "source", exit=3).stdout
    assert first.startswith("Beginnings\n\nIt took two runs. End.\n")
    assert "Beginnings" not in author("learn", exit=3).stdout
    course = author.cwd / "ansible-course"
    lines = author("exercise", "list", cwd=course).stdout.splitlines()
    assert [lines[0].strip(), lines[3].strip()] == ["Beginnings", "Endings"]
    listed = author.json("exercise", "list", cwd=course)["exercises"]
    assert [entry["topic"] for entry in listed] == ["Beginnings", "Beginnings", "Endings"]


def test_the_screen_opens_a_chapter_with_its_page(author):
    author.write("source/lab-course.yml", CHAPTERS)
    terminal = Terminal([*author.command, "learn", "--course", "source"], author.cwd, author.env)
    terminal.wait_for("It took two runs.")
    for keys, words in [("\n", "Edit and save"), ("з", "It took two"), ("l", "Endings")]:
        terminal.press(keys)
        terminal.wait_for(words)
    terminal.press("q")
    assert terminal.wait_for_the_end() == 0


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("exam_minute: 5", "scenario.unknown_key"),
        ("exam_minutes: soon", "scenario.need_number"),
        ("exam_minutes: 0", "scenario.out_of_range"),
        ("- a", "scenario.need_mapping"),
        ("chapters: [{title: {en: A}, starts_with: z}]", "learn.no_such_start"),
        ("chapters: [{title: {en: A}, starts_with: a, page: lost.md}]", "scenario.no_file"),
    ],
)
def test_a_mistake_in_the_courses_file_is_named_with_its_line(author, text, code):
    author.write("source/lab-course.yml", text)
    error = author.error("exercise", "pack", "source", "c.zip", exit=2)
    assert (error["code"], "lab-course.yml:1" in error["message"]) == (code, True)


def test_an_exam_gives_every_task_at_once_and_no_help_until_it_is_handed_in(candidate):
    assert len(list(candidate.cwd.glob("exam/*/TASK.md"))) == 3
    for command in ("hint", "solution", "grade", "next"):
        error = candidate.error("exercise", command, "exam/a", exit=2)
        assert error["code"] == "exam.not_before_hand_in"
    marks = candidate.json("exercise", "hand-in", "exam", exit=1)
    assert (marks["points"], marks["revise"]) == (0, ["about-a", "about-b", "about-c"])
    assert candidate.json("exercise", "hint", "exam/a")["hints"] == ["first"]


def test_no_task_is_given_before_the_clock_starts(author, in_process):
    author.write("source/lab-course.yml", "exam_minutes: 90\n")
    course = opening.make_or_reopen(in_process / "exam", author.cwd / "source")
    assert list(course.folder.glob("*/TASK.md")) == []
    exam.start(course)
    assert len(list(course.folder.glob("*/TASK.md"))) == 3


def test_a_packed_exam_of_one_task_is_still_an_exam(author):
    for name in "bc":
        shutil.rmtree(author.cwd / "source" / name)
    author.write("source/lab-course.yml", "exam_minutes: 90\n")
    author("exercise", "pack", "source", "e.zip")
    assert author.json("learn", "exam", "--course", "e.zip")["minutes"] == 90


def test_the_clock_outlives_the_lab_and_its_progress_file_and_stops_at_the_hand_in(candidate):
    set_clock_back(candidate, 100)
    assert candidate.json("learn", "exam")["minutes_over"] == 10
    (candidate.cwd / "exam/.lab-course.json").unlink()
    assert candidate.json("learn", "exam")["minutes_used"] == 100
    shown = candidate("exercise", "hand-in", "exam", exit=1).stdout
    assert "0 h 10 min over, which costs no points" in " ".join(shown.split())
    handed_in = json.loads((candidate.cwd / "exam/.lab-course.json").read_text())["exam"]
    candidate("exercise", "hand-in", "exam", exit=1)
    assert json.loads((candidate.cwd / "exam/.lab-course.json").read_text())["exam"] == handed_in


def test_a_task_that_the_lab_cannot_grade_is_no_zero_and_stays_as_it_was_handed_in(candidate):
    candidate.write("exam/b/site.yml", GOOD)
    marks = candidate.json("exercise", "hand-in", "exam", exit=3)
    assert [task["points"] for task in marks["tasks"]] == [0, None, 0]
    assert marks["points"] is None
    candidate.write("exam/b/site.yml", "# Later.")
    copy = candidate.cwd / "exam/earlier-attempts/handed-in/b/site.yml"
    candidate("exercise", "hand-in", "exam", exit=3)
    assert copy.read_text() == GOOD
    copy.write_text("# Later.")
    assert (
        "has changed" in candidate.json("exercise", "hand-in", "exam", exit=3)["tasks"][1]["cause"]
    )


def test_the_exams_screen_has_a_clock_grades_no_save_and_hands_in(candidate):
    set_clock_back(candidate, 30)
    terminal = Terminal([*candidate.command, "learn", "exam"], candidate.cwd, candidate.env)
    terminal.wait_for("1 h 00 min left")
    candidate.write("exam/a/notes.yml", "# Mine.")
    for keys, words in [
        ("\n", "no hints or verdicts"),
        ("n", "Task 2 of 3, b"),
        ("h", "no hints or verdicts"),
        ("l", "1 edited a"),
        ("p", "This is an exam: 3 tasks, 1 h 30 min."),
        ("s", "worked on 1 of the 3 tasks"),
        ("y", "Make /etc/motd say welcome."),
        ("s", "worked on 1 of the 3 tasks"),
    ]:
        terminal.press(keys)
        assert "Grading" not in terminal.wait_for(words)
    terminal.press("\n")
    assert terminal.wait_for_the_end() == 3  # There is no engine to grade with.
    assert "You took 0 h 30 min" in terminal.text


def test_quitting_an_exam_tells_of_the_clock_and_of_no_removal(candidate):
    terminal = Terminal([*candidate.command, "learn", "exam"], candidate.cwd, candidate.env)
    terminal.wait_for("q quit")
    terminal.press("q")
    assert terminal.wait_for_the_end() == 0
    assert "clock runs on" in terminal.text
    assert "Removing the nodes" not in terminal.text


def test_the_instructor_reads_of_time_over_and_of_a_later_edit(candidate):
    set_clock_back(candidate, 100)
    candidate("exercise", "hand-in", "exam", exit=1)
    candidate.write("exam/a/site.yml", GOOD)
    shutil.copytree(candidate.cwd / "exam", candidate.cwd / "inbox/ann")
    ended = candidate(
        "exercise", "grade", "--class", "inbox", "--course", "source", "--json", exit=3
    )
    note = json.loads(ended.stdout)["students"][0]["note"]
    assert "took 100 min of 90" in note
    assert "a: The answer has changed since" in note


@pytest.mark.parametrize("language", i18n.LANGUAGES)
def test_the_built_in_exams_result_fits_a_terminal(in_process, language):
    course = opening.make_or_reopen(in_process / "exam", opening.BUILT_IN_COURSES["exam"])
    assert (course.read_progress().course, len(course.exercises)) == ("exam", 10)
    now = datetime.now(UTC)
    sitting = Sitting(minutes=180, started=now - timedelta(hours=4), handed_in=now)
    for name in course.exercises:
        sitting.marks[name] = TaskMark(grade=Grade(verdict=Verdict.MISMATCH), max_points=10)
    with i18n.speaking(language):
        lines = Marks(course, sitting).lines(80)
    assert too_wide(lines) == []
    assert len(lines) <= 23
    exam.start(course)
    with course.changing() as saved:
        saved.exam = sitting
    with i18n.speaking(language):
        listed = screen.list_lines(course, course.standings(), course.current, 80)
    assert [line for line in listed if " 0/10 " not in line] == []
