"""Answers as students send them, and a class's tables. No node starts."""

import csv
import json
import os
import zipfile

import pytest
from homework import ANSWERS, REFUSED, SOLUTION, link, write_inbox, zipped
from support import too_wide

from lab.base.errors import BadInput
from lab.features.exercise import answers, archives, folder, inbox, jobs
from lab.features.exercise.outcome import Outcome, count_points, worth
from lab.features.session import Session

FIRST = folder.find("first-playbook")[0]
REQUIREMENTS = [step.id for step in FIRST.definition.graded_steps]


def read(files):
    return answers.read(archives.list_zip(zipped(files), "a.zip"), FIRST)


@pytest.mark.parametrize("name", [name for name in ANSWERS if name != "no playbook"])
def test_each_answer_comes_out_clean_or_is_refused(tmp_path, name):
    write_inbox(tmp_path, [name])
    (student,), others = inbox.find_students(tmp_path, "site.yml")
    assert (student.name, others) == (name.removesuffix(".zip"), [])
    if ANSWERS[name][0] is REFUSED:
        with pytest.raises(BadInput) as refusal:
            answers.read(student.members(), FIRST)
        assert not isinstance(refusal.value, answers.NoAnswer)
        return
    files = answers.read(student.members(), FIRST)
    assert "site.yml" in files
    assert [each for each in files if b"\r" in files[each] or "__MACOSX" in each] == []


@pytest.mark.parametrize(
    ("files", "names"),
    [
        ({"a/b/site.yml": "1", "a/b/vars/v.yml": "", "a/readme": ""}, "site.yml vars/v.yml"),
        ({"hw\\site-2.yml": "1"}, "site.yml"),
        ({"site.yml.txt": "\ufeff1"}, "site.yml"),
        ({"site.yml": "1", "files/page.zip": "PK"}, "site.yml files/page.zip"),
        ({"site.yml": "1", ".lab-exercise.json": "", ".lab-exercise/a/b": ""}, "site.yml"),
        ({"site.yml": "1", "site (1).yml": "1"}, "site (1).yml site.yml"),
    ],
)
def test_the_answers_own_files_are_found(files, names):
    answer = read(files)
    assert (sorted(" ".join(answer).split()), answer["site.yml"]) == (sorted(names.split()), b"1")


@pytest.mark.parametrize(
    ("files", "key"),
    [
        ({"a/site.yml": "1", "b/site.yml": "1"}, "two_answers"),
        ({"playbook.yml": "1"}, "no_answer"),
        ({"hw.rar": "Rar!"}, "bad_zip"),
        ({"hw.zip": "not a zip"}, "bad_zip"),
        ({"/etc/site.yml": "1"}, "escapes"),
        ({"C:/site.yml": "1"}, "escapes"),
        ({"hw.zip": zipped({"../site.yml": "1"})}, "escapes"),
        ({"hw.zip": zipped({link("site.yml"): "/etc/passwd"})}, "link"),
        (dict.fromkeys(map(str, range(archives.MOST_FILES + 1)), ""), "too_big"),
        ({f"{n}.zip": zipped({"zeros": bytes(30 << 20)}) for n in (1, 2)}, "too_big"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_graded_is_named(files, key):
    with pytest.raises(BadInput) as refusal:
        read(files)
    assert refusal.value.key == f"exercise.{key}"


def test_a_folder_may_link_to_its_own_files_only(tmp_path):
    (tmp_path / "main.yml").write_text("1")
    (tmp_path / "site.yml").symlink_to("main.yml")
    assert answers.read(archives.list_path(tmp_path), FIRST)["site.yml"] == b"1"
    (tmp_path / "secret").symlink_to("/etc/passwd")
    with pytest.raises(BadInput, match="secret is a link"):
        answers.read(archives.list_path(tmp_path), FIRST)


EXPORTS = {
    "Иванов Пётр_11_assignsubmission_file/site.yml": ("Иванов Пётр (11)", "11"),
    "Иванов Пётр_12_assignsubmission_file_/Site.yml": ("Иванов Пётр (12)", "12"),
    "Ann Lee_13_assignsubmission_file_site.yml": ("Ann Lee", "13"),
    "Ann Lee_13_assignsubmission_file_vars.yml": ("Ann Lee", "13"),
    "doejane_LATE_14_900_site-1.yml": ("doejane", "14"),
    "roe_jim.yml": ("roe_jim", ""),
}


@pytest.mark.parametrize("packing", ["zip", "wrapped", "cp866", "folder"])
def test_the_exports_of_moodle_and_canvas(tmp_path, packing):
    files = dict.fromkeys([*EXPORTS, "grades.csv"], SOLUTION)
    path = tmp_path / "inbox.zip"
    if packing == "wrapped":
        files = {f"week 1/{name}": text for name, text in files.items()}
    path.write_bytes(zipped(files, "cp866" if packing == "cp866" else "utf-8"))
    if packing == "folder":
        zipfile.ZipFile(path).extractall(path := tmp_path / "inbox")
    students, others = inbox.find_students(path, "site.yml")
    assert ({(e.name, e.id) for e in students}, others) == (set(EXPORTS.values()), ["grades.csv"])
    for student in students:
        assert answers.read(student.members(), FIRST)["site.yml"] == SOLUTION.encode()


def test_a_folder_named_in_cp866_is_read(tmp_path):
    student = tmp_path / os.fsdecode("Ёлкина".encode("cp866"))
    student.mkdir()
    (student / "site.yml").write_text("1")
    assert [each.name for each in inbox.find_students(tmp_path, "site.yml")[0]] == ["Ёлкина"]


def outcome(*unmet):
    states = {name: "unmet" if name in unmet else "met" for name in REQUIREMENTS}
    return Outcome(requirements=states, causes={"en": "<why>", "ru": "почему"} if unmet else {})


def test_nothing_is_given_for_what_the_starter_meets_and_full_marks_mean_a_pass():
    points = worth(FIRST.definition, outcome(*REQUIREMENTS[1:]))
    assert list(points.values()) == [0, 1, 1, 1, 1, 1]
    earned = [
        count_points(outcome(*unmet), points) for unmet in ([], ["dry-run"], REQUIREMENTS[1:])
    ]
    assert earned == [5, 4, 0]


@pytest.fixture
def graded(offline):
    """A class whose grades are stored already, so that it needs no engine."""
    pool = jobs.Pool(Session([]), FIRST, offline.cwd / "inbox.results")
    for name, unmet in (("=Анна_7", []), ("Борис_8", ["state", "again"])):
        offline.write(f"inbox/{name}_assignsubmission_file/site.yml", f"# {name}")
        pool.remember({"site.yml": f"# {name}".encode()}, outcome(*unmet))
    offline.write("inbox/Вера_9_assignsubmission_file/hw.rar", "Rar!")
    return offline


GRADE = ("exercise", "grade", "--class", "inbox", "--exercise", "first-playbook")


def marks(document):
    return [(each["name"], each["status"], each["points"]) for each in document["students"]]


def test_a_rerun_grades_only_what_is_new_and_a_fault_of_the_lab_is_no_zero(graded):
    stored = [("=Анна", "match", 6), ("Борис", "mismatch", 4), ("Вера", "invalid", None)]
    assert marks(graded.json(*GRADE)) == stored
    graded.write("inbox/Глеб/site.yml", "# late")
    assert marks(graded.json(*GRADE, exit=3)) == [*stored, ("Глеб", "unmeasured", None)]


def test_shards_share_the_class_out(graded):
    shards = [marks(graded.json(*GRADE, "--shard", f"{k}/2")) for k in (1, 2)]
    assert sorted(shards[0] + shards[1]) == marks(graded.json(*GRADE))
    assert graded.error(*GRADE, "--shard", "3/2", exit=2)["code"] == "exercise.bad_shard"


@pytest.mark.parametrize(("language", "separator"), [("en", ","), ("ru", ";")])
def test_the_screen_the_table_and_the_feedback(graded, language, separator):
    options = ("--lang", language, "--csv", "t.csv", "--feedback", "notes")
    screen = graded(*GRADE, *options, env={"COLUMNS": "80"}).stdout.splitlines()
    assert (too_wide(screen), len(screen) <= 24) == ([], True)
    assert any(line.startswith("Борис") and line.endswith("4/6") for line in screen)
    text = (graded.cwd / "t.csv").read_text("utf-8")
    rows = list(csv.reader(text.splitlines(), delimiter=separator))
    assert [(row[0], row[3]) for row in rows] == [
        ("\ufeffname", "points"),
        ("'=Анна", "6"),
        ("Борис", "4"),
        ("Вера", ""),
    ]
    note = (graded.cwd / "notes/Борис.txt").read_text("utf-8")
    assert note.endswith(f"{outcome('state').causes[language]}\n")


def test_moodles_worksheet_is_filled_in_and_no_other_file_is_replaced(graded):
    rows = [
        "\ufeffИдентификатор,Полное имя,Оценка,Максимальная оценка,Отзыв в виде комментария",
        *(f'Участник {number},Имя,,"10,00",' for number in (8, 9, 77)),
    ]
    sheet = graded.write("sheet.csv", "\n".join(rows))
    assert "by hand: =Анна" in graded(*GRADE, "--csv", sheet).stderr
    filled = list(csv.reader(sheet.read_text("utf-8").splitlines(True)))
    assert [row[2] for row in filled] == ["Оценка", "6,67", "", ""]
    assert (filled[0][0], "&lt;why&gt;" in filled[1][4]) == ("\ufeffИдентификатор", True)
    other = graded.write("other.csv", "a,b\n")
    assert graded.error(*GRADE, "--csv", other, exit=2)["code"] == "exercise.csv_over"


def test_a_packed_exercise_has_no_solution_and_works_where_its_source_is_gone(offline):
    offline("new", "--exercise", "hw")
    packed = offline.json("exercise", "pack", "./hw", "hw.zip")["files"]
    assert [name for name in packed if name.startswith(("solution", "wrong"))] == []
    (offline.cwd / "hw").rename(offline.cwd / "gone")
    offline("exercise", "start", "hw.zip", "work")
    moved = (offline.cwd / "work").rename(offline.cwd / "moved")
    assert json.loads((moved / ".lab-exercise.json").read_text())["exercise"] == ".lab-exercise/hw"
    assert offline.json("exercise", "hint", "moved")["hints"] != []
    offline.write("moved/site.yml", "- hosts: web\n\ttasks: []\n")
    assert "There is a tab" in offline("exercise", "grade", "moved", exit=1).stdout
    assert offline.error("exercise", "grade", "moved", "--isolated", exit=2)


def test_a_single_grade_reads_a_zip_and_writes_no_pass_for_a_missing_playbook(offline):
    tab = ANSWERS["tab"][1]["site.yml"]
    (offline.cwd / "a.zip").write_bytes(zipped({"дз/Site.yaml": tab}, "cp866"))
    options = ("--exercise", "first-playbook", "--junit", "r.xml")
    document = offline.json("exercise", "grade", "a.zip", *options, exit=1)
    assert (document["points"], document["max_points"]) == (0, 6)
    assert "site.yml:8: There is a tab" in document["cause"]
    offline.write("empty/notes.txt", "")
    offline("exercise", "grade", "empty", *options, exit=2)
    assert (offline.cwd / "r.xml").read_text().count("<error") == 6
