"""The event parser, on runs of real Ansible that record_events.py kept."""

import json

import pytest
from support import ROOT

from lab.ansible import events
from lab.core.secrets import Secrets


@pytest.fixture(params=sorted((ROOT / "tests/data/events").glob("*.jsonl")), ids=lambda p: p.stem)
def run(request):
    lines = [json.loads(line) for line in request.param.read_text("utf-8").splitlines()]
    notes = [line["note"] for line in lines if "note" in line]
    return [line for line in lines if "event" in line], notes


@pytest.fixture
def tasks(run):
    return {task.name: task for task in events.task_results(*run, Secrets())}


def test_statuses_and_what_counts_as_real_work(tasks):
    assert {name: (task.status, task.is_evaluated) for name, task in tasks.items()} == {
        "unchanged": ("ok", True),
        "written": ("changed", True),
        "rewritten": ("changed", True),
        "mode": ("changed", True),
        "command": ("changed", True),
        "skipped": ("skipped", False),
        "ignored": ("ignored", False),
        "hidden": ("ok", False),
        "one item fails": ("ignored", False),
        "hidden in a loop": ("ok", False),
        "secret": ("changed", True),
        "local": ("ok", False),
        "delegated": ("ok", True),
        "half local": ("ok", True),
        "rescued": ("failed", False),
        "message": ("ok", False),
        "fatal": ("failed", False),
    }


def test_details(tasks):
    assert (tasks["unchanged"].module, tasks["unchanged"].source) == ("ping", "site.yml:9")
    assert tasks["rewritten"].diff == "/etc/a\n-one\n+two"
    assert tasks["mode"].diff == "/etc/a\n-mode: 0644\n+mode: 0600"
    assert tasks["command"].message == "$ echo hello"
    assert tasks["ignored"].message.endswith("\noops")
    assert tasks["one item fails"].message.count("non-zero return code") == 1
    assert tasks["fatal"].message == "the end"
    assert tasks["delegated"].delegate == "node2"
    assert tasks["message"].message == "hello"
    assert (tasks["mode"].paths, tasks["secret"].paths) == (["/etc/a"], ["/etc/b"])
    assert tasks["one item fails"].command == "true\nfalse"
    assert tasks["secret"].secret
    assert "hunter2" not in repr(tasks)
    starts = [task.started for task in tasks.values()]
    assert 0 < starts[0] < starts[-1]


def test_the_recap_has_its_zeros(run):
    counters = {"ok": 14, "changed": 7, "failed": 1, "skipped": 1, "ignored": 2, "rescued": 1}
    assert events.recap(run[0]) == {"node1": {**counters, "unreachable": 0}}
    assert events.recap(run[0][:-1]) is None
    assert events.plays_without_hosts(run[0], run[1]) == [("nobody", "none")]
