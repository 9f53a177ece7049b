import pytest

from lab.facts.observation import Observation, TaskResult
from lab.features.playbook import findings
from lab.measure.snapshot import Entry, Snapshot, changes

FILE = Entry(0o100644, "0:0", mtime=1, ctime=1, digest="a", text="one\n")
FOLDER = Entry(0o40755, "0:0", mtime=1, ctime=1, digest="", text=None)


def compared(path, old, new, tasks=(), ignore=(), offset=0):
    before, after = ({"/": FOLDER} | ({path: side} if side else {}) for side in (old, new))
    return changes("node1", Snapshot(before), Snapshot(after, offset), tasks, ignore)


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        (FILE, FILE, None),
        (None, FILE, ("created", "+one")),
        (FILE, None, ("deleted", "-one")),
        (FILE, FILE._replace(ctime=2, digest="b", text="two\n"), ("content", "-one\n+two")),
        (FILE, FILE._replace(mtime=2, ctime=2), ("rewritten", "")),
        (FILE, FILE._replace(owner="1:0"), ("attributes", "--rw-r--r-- 0:0\n+-rw-r--r-- 1:0")),
        (FILE, FILE._replace(ctime=2), None),
        (FILE._replace(digest="", text=None), FILE._replace(ctime=2), ("content", "")),
        (FOLDER, FOLDER._replace(mtime=2, ctime=2), None),
    ],
)
def test_kinds_of_change(old, new, found):
    assert [(each.kind, each.diff) for each in compared("/f", old, new)] == (
        [found] if found else []
    )


@pytest.mark.parametrize(
    ("path", "ignore", "counts"),
    [
        ("/root/.ansible/tmp/x/y", [], False),
        ("/tmp/mine", [], True),
        ("/var/log/app.log", [], True),
        ("/var/log/app.log", ["*.log"], False),
        ("/var/log/app.log", ["/var/log/"], False),
        ("/var/log/app.log", ["app.log"], False),
        ("/var/logs", ["/var/log"], True),
    ],
)
def test_what_is_ignored(path, ignore, counts):
    assert bool(compared(path, None, FILE, ignore=ignore)) == counts


def test_a_change_is_laid_to_the_task_that_was_running_despite_another_clock():
    tasks = [
        TaskResult("", name, "node1", "ok", started=at)
        for name, at in (("a", 110), ("b", 120), ("c", 130))
    ]
    (change,) = compared("/f", None, FILE._replace(ctime=25 * 10**9), tasks, offset=100)
    assert change.task == "b"


@pytest.mark.parametrize(
    ("predicted", "real", "surprise"),
    [
        ("changed", "changed", None),
        ("skipped", "changed", "not_predicted"),
        (None, "changed", "not_reached"),
        ("failed", "changed", "dry_run_failed"),
        ("changed", "ok", "mispredicted"),
    ],
)
def test_predictions(predicted, real, surprise):
    runs = (
        Observation({}, [], tasks=[TaskResult(key, "t", "node1", status)] if status else [])
        for key, status in (("dry", predicted), ("real", real))
    )
    assert [each.surprise for each in findings.predictions(*runs)] == [surprise]


@pytest.mark.parametrize("path", ["/etc/shadow", "/etc/shadow-", "/etc/gshadow"])
def test_password_hashes_are_never_shown(path):
    (change,) = compared(path, FILE, FILE._replace(ctime=2, digest="b", text="$y$hash\n"))
    assert (change.kind, change.diff) == ("content", "")
