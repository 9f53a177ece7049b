"""Claims and notes, at the edges that no recorded run reaches."""

import re
from dataclasses import replace
from typing import get_args

import pytest
from recordings import replay
from support import ROOT

from lab.core.i18n import t
from lab.core.observation import Observation, TaskResult
from lab.core.secrets import Secrets
from lab.nodes.snapshot.reading import Entry, Snapshot
from lab.nodes.snapshot.units import Unit
from lab.proof import notes, services
from lab.proof.claims import CLAIMS, ends_the_proof, judge_all, phases_for
from lab.proof.described import NodeState
from lab.proof.record import Phase, Run


def task(module, status="changed", host="node1", message="", diff="", **arguments):
    result = TaskResult(module, "it", host, status, module, "p.yml:5", message, diff)
    return replace(result, changed=status == "changed", arguments=[arguments])


def run(phase, *tasks, exit=0, **more):
    values = {"run": {"exit": exit, "changed": sum(each.changed for each in tasks)}}
    values["run"]["evaluated"] = "yes" if any(each.is_evaluated for each in tasks) else "no"
    for node in ("node1", "node2"):
        statuses = [each.status for each in tasks if each.host == node]
        values[node] = {name: statuses.count(name) for name in ("changed", "failed")}
        values[node]["files_changed"] = 0
    return Run(phase, Observation(values, ["node1", "node2"], tasks=list(tasks), **more))


def judge(claim, *runs):
    return CLAIMS[claim].judge(runs, Secrets())


DRY = run(Phase.DRY_RUN, task("copy"))
STOPPED = run(Phase.DRY_RUN, task("copy", "failed"), exit=2)
FIRST = run(Phase.FIRST, task("copy"), task("copy", host="node2"), task("ping", "ok"))
FAILED = run(Phase.FIRST, task("copy", "failed"), exit=2)
IDLE = run(Phase.FIRST, task("debug", "ok"))
SECOND = run(Phase.SECOND, task("copy", "ok"))


@pytest.mark.parametrize(
    ("skip", "phases"),
    [
        ("", "dry_run runs idempotent heals"),
        ("dry_run idempotent", "runs heals"),
        ("runs idempotent heals", "dry_run runs"),
    ],
)
def test_the_first_run_is_never_left_out(skip, phases):
    assert phases_for(skip.split()) == phases.split()


@pytest.mark.parametrize(
    ("last", "skip", "ends"),
    [
        (STOPPED, [], False),
        (FIRST, [], False),
        (FAILED, ["runs"], True),
        (IDLE, [], True),
        (run(Phase.FIRST, task("stat", "ok"), task("copy", "skipped")), [], True),
        (run(Phase.FIRST, task("stat", "ok"), task("copy"), task("file", "skipped")), [], False),
        (run(Phase.FIRST, task("stat", "ok")), [], False),
        (IDLE, ["runs"], False),
        (replace(IDLE, phase=Phase.SECOND), [], False),
        (replace(FAILED, phase=Phase.SECOND), [], True),
    ],
)
def test_what_ends_a_proof(last, skip, ends):
    assert ends_the_proof(last, skip) is ends


SKIPPED = ("skipped", "--skip leaves this claim out")
NOT_REACHED = ("skipped", "an earlier run failed, so this was not tried")
RAN = ("match", "it ran 2 tasks, 1 with changes, and SSH still works")
UNMEASURED = ("unmeasured", "")


@pytest.mark.parametrize(
    ("runs", "skip", "expected"),
    [
        ([DRY], "heals", [("match", "--check changed nothing"), UNMEASURED, UNMEASURED, SKIPPED]),
        (
            [STOPPED, FIRST],
            "",
            [("match", "--check changed nothing, but stopped early"), RAN, *[UNMEASURED] * 2],
        ),
        (
            [FIRST, SECOND],
            "dry_run runs",
            [SKIPPED, SKIPPED, ("match", "the second run changed nothing"), UNMEASURED],
        ),
        ([FAILED], "dry_run runs", [SKIPPED, ("mismatch", "a task failed"), *[NOT_REACHED] * 2]),
        ([IDLE], "dry_run runs", [SKIPPED, SKIPPED, UNMEASURED, UNMEASURED]),
    ],
)
def test_a_claim_is_judged_once_its_phases_have_finished(runs, skip, expected):
    judgements = judge_all(runs, [each.phase for each in runs], skip.split(), Secrets())
    assert [(each.verdict, each.summary) for each in judgements.values()] == expected


@pytest.mark.parametrize(
    ("repeated", "cure"),
    [
        (task("command", cmd="id"), "command"),
        (task("ansible.builtin.reboot"), "reboot"),
        (task("apt"), "cache"),
        (task("apt", name="tree"), "varies"),
        (task("service"), "restart"),
        (task("copy"), "varies"),
    ],
)
def test_the_cure_fits_the_task_that_reports_a_change_again(repeated, cure):
    judgement = judge("idempotent", FIRST, run(Phase.SECOND, repeated))
    assert (judgement.verdict, judgement.cure) == ("mismatch", t(f"prove.cure_{cure}"))


def test_the_evidence_is_the_first_task_with_its_hosts_and_the_start_of_its_output():
    first = task("copy", host="node10", message="\n".join("abcd"), diff="\n".join("1234567"))
    second = run(Phase.SECOND, first, task("file"), task("copy", host="node2"))
    assert judge("idempotent", FIRST, second).evidence == [
        'node2, node10: the task "it", p.yml:5',
        *"abc123456",
    ]


@pytest.mark.parametrize(
    ("claim", "phase", "summary"),
    [
        ("runs", Phase.FIRST, "a task failed"),
        ("idempotent", Phase.SECOND, "the second run failed"),
        ("heals", Phase.REPAIR, "the run after the manual changes failed"),
    ],
)
def test_a_failed_run_fails_its_claim(claim, phase, summary):
    by_task = judge(claim, run(phase, task("copy", "failed", message="x" * 2001), exit=2))
    assert (by_task.verdict, by_task.summary) == ("mismatch", summary)
    assert by_task.evidence == ['node1: the task "it", p.yml:5', "x" * 2000]
    assert by_task.cure == t("prove.cure_failed")
    by_ansible = judge(claim, run(phase, exit=1, error_output="one\ntwo"))
    assert (by_ansible.evidence, by_ansible.cure) == (["one", "two"], t("result.default_advice"))


def test_a_play_that_matches_no_host_gets_the_option_to_add():
    judgement = judge("runs", run(Phase.FIRST, patterns_without_hosts=["db"]))
    assert judgement.cure == f"{t('proof.note_no_hosts')} --group db=node1,node2"


def test_heals_is_skipped_with_nothing_to_change_and_counts_what_was_repaired():
    judgement = judge("heals", FIRST)
    assert (judgement.verdict, judgement.summary) == ("skipped", t("prove.nothing_to_change"))
    judgement = judge("heals", *replay("pass-every-kind").runs)
    assert judgement.summary == "it repaired 17 of 17 manual changes"


def test_a_secret_in_the_name_of_an_unrepaired_file_is_masked():
    runs = replay("heals-guarded-by-creates").runs
    judgement = CLAIMS["heals"].judge(runs, Secrets({"shop"}))
    assert "/etc/***.conf" in judgement.evidence[0]
    assert judgement.cure.endswith("--ignore /etc/***.conf")


def test_a_single_proof_notes_a_run_that_did_no_work():
    assert [note.kind for note in notes.note_if_idle(IDLE.observation)] == ["nothing_evaluated"]
    assert notes.note_if_idle(FIRST.observation) == notes.note_if_idle(FAILED.observation) == []


NGINX = Unit(("nginx.service",), is_active=True, has_process=True, started=10)


@pytest.mark.parametrize(
    ("path", "written", "unit", "later", "is_stale"),
    [
        ("/etc/nginx/nginx.conf", 11, NGINX, "", True),
        ("/etc/nginx/nginx.conf", 9, NGINX, "", False),
        ("/etc/nginx/nginx.conf", 11, replace(NGINX, reloaded=12), "", False),
        ("/etc/nginx/nginx.conf", 11, replace(NGINX, is_active=False), "", False),
        ("/etc/nginx/nginx.conf", 11, NGINX, "nginx -s reload", False),
        ("/etc/nginx/nginx.conf", 11, NGINX, "nginx -t", True),
        ("/etc/nginx/nginx.conf", 21, NGINX, "nginx -s reload", True),
        ("/etc/shop.conf", 11, NGINX, "", False),
        ("/etc/shop.conf", 11, replace(NGINX, files=("/etc/shop.conf",)), "", True),
    ],
)
def test_a_service_is_stale_if_its_config_is_newer(path, written, unit, later, is_stale):
    config = Entry(0o100644, "0:0", written * 10**9, 0, "d", "")
    set_up = Snapshot({path: config}, units={"nginx.service": unit})
    tasks = [task("copy", dest=path), replace(task("command", cmd=later), started=20)]
    stale = services.find_stale(NodeState("node1", Snapshot({}), set_up, tasks))
    assert stale == ([f"nginx.service: {path}"] if is_stale else [])


@pytest.mark.parametrize(("state", "noted"), [("reloaded", ["nginx.service"]), ("started", [])])
def test_a_service_that_only_its_package_started(state, noted):
    set_up = Snapshot({}, units={"nginx.service": replace(NGINX, is_packaged=True)})
    node = NodeState("node1", Snapshot({}), set_up, [task("service", name="nginx", state=state)])
    assert services.find_not_kept_running(node) == noted


def test_every_kind_of_note_is_documented():
    section = (ROOT / "docs/proof-reference.md").read_text("utf-8").partition("| `kind` |")[2]
    assert set(re.findall(r"^\| `(\w+)` \|", section, re.M)) == set(get_args(notes.NoteKind))


@pytest.mark.parametrize(
    ("changes", "real", "is_noted"),
    [([], FIRST, True), ([], FAILED, False), (["a change"], FIRST, False)],
)
def test_a_dry_runs_stop_is_called_harmless_only_if_it_was(changes, real, is_noted):
    dry = replace(STOPPED, observation=replace(STOPPED.observation, changes=changes))
    assert ("dry_run_stopped" in [note.kind for note in notes.note_proof([dry, real])]) is is_noted
