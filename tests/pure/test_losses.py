"""What `survives` and `resumes` find and say, at the edges that no recorded run reaches."""

from dataclasses import replace

import pytest
from sketches import APP, CONFIG, HANDLER, LOOK, OTHER, RESULT, file, service, shell, task

from lab.core.observation import RUN, DeadService, Observation
from lab.core.secrets import Secrets
from lab.nodes.snapshot.reading import Daemon, Snapshot
from lab.proof import resume
from lab.proof.claims import Resumes, Survives, survives
from lab.proof.record import InjectedFailure, Phase, Run

ENABLED = replace(APP, enablement="enabled")
STOPPED = replace(ENABLED, is_active=False)
START = service("started")
GUARDED = task("guarded", conditions=["r.x"])


def node(unit=None, ports=(), files=()):
    entries = {path: file("a")._replace(mtime=10 * 10**9) for path in files}
    daemons = {"1": Daemon(0, [], [], ports, "app.service")}
    return {
        "node1": Snapshot(entries, units={"app.service": unit} if unit else {}, daemons=daemons)
    }


def run(phase, before, after, tasks=(), **more):
    return Run(phase, Observation({}, ["node1"], tasks=list(tasks)), before, after, **more)


def restarted(before, after, tasks, **more):
    return [run(Phase.FIRST, node(), before, tasks), run(Phase.RESTART, before, after, **more)]


def resumed(usual, again, now, tasks=(), failure=None):
    return [
        run(Phase.FIRST, node(), usual, tasks),
        run(Phase.INTERRUPTED, {}, {}),
        run(
            Phase.RESUMED,
            node(),
            now,
            injected_failures=[failure or InjectedFailure(CONFIG, OTHER)],
        ),
        run(Phase.UNDISTURBED, node(), again),
    ]


def write(path, **more):
    return task("write", arguments={"dest": path}, **more)


@pytest.mark.parametrize(
    ("path", "later", "is_lost"),
    [
        ("/run/app/a", OTHER, True),
        ("/run/app/a", shell("b", "sh /run/app/b"), False),
        ("/run/app/a", shell("b", "sh /run/other/a"), True),
        ("/dev/shm/app/a", shell("b", "sh /dev/shm/app/b"), False),
        ("/dev/shm/app/a", shell("b", "sh /dev/shm/other"), True),
        ("/tmp/a", task("b", arguments={"src": "/tmp/a", "dest": "/opt/a"}), False),
        ("/tmp/a", task("b", "apt", arguments={"deb": "/tmp/a"}), False),
        ("/tmp/a", task("b", "pip", arguments={"name": "/tmp/a"}), False),
        ("/tmp/a", task("b", "make", arguments={"chdir": "/tmp/a"}), False),
        ("/tmp/a", task("b", "get_url", arguments={"dest": "/tmp/a/b"}), False),
        ("/tmp/a", task("b", "unarchive", arguments={"dest": "/tmp/a"}), False),
        ("/tmp/a", task("b", "git", arguments={"dest": "/tmp/a"}), False),
        ("/opt/a", shell("b", "sh /opt/a"), True),
    ],
)
def test_a_temporary_file_that_a_task_used_may_go(path, later, is_lost):
    runs = restarted(node(files=[path]), node(), [write(path), later])
    assert [loss.target for loss in survives.find_losses(runs)] == [path] * is_lost


def test_a_restart_that_was_not_made_or_not_survived():
    light = Survives().judge([], Secrets())
    assert (light.verdict, light.summary[:23]) == ("skipped", "light nodes do not boot")
    runs = restarted(node(), node(), [])
    runs[-1].observation.locked_out = ["node1"]
    locked = Survives().judge(runs, Secrets())
    assert locked.verdict == "mismatch"
    assert locked.summary == "after a restart, nobody can log in over SSH"


def test_a_lost_file_is_the_cause_of_a_service_that_died_at_boot():
    journal = replace(START, message="x" * 400 + "\nno /run/a")
    dead = [DeadService("other.service", replace(START, message="no"))]
    dead.append(DeadService("app.service", journal))
    before, tasks = node(ENABLED, files=["/run/a"]), [write("/run/a"), START]
    runs = restarted(before, node(ENABLED), tasks)
    runs[-1].observation.dead_services = dead
    judgement = Survives().judge(runs, Secrets())
    assert judgement.evidence == [
        "On node1, app.service is enabled, but is not running after the restart.",
        "x" * 290,
        "no /run/a",
        "On node1, /run/a is gone after the restart.",
        'The task "write" (p.yml:write) set it up.',
    ]
    assert (judgement.cure.endswith("--ignore /run/a"), judgement.is_certain) == (True, True)


@pytest.mark.parametrize(
    ("unit", "skipped_at_limit", "cure", "is_certain"),
    [
        (APP, [], "Add enabled: true for app.service", True),
        (APP, [OTHER], "Add enabled: true for app.service", True),
        (APP, [RESULT], "Add enabled: true for app.service", False),
        (ENABLED, [], "app.service needs something at boot", False),
    ],
)
def test_a_lost_service_may_come_from_a_skipped_task(unit, skipped_at_limit, cure, is_certain):
    tasks = [replace(START, conditions=["r is ok"])]
    runs = restarted(node(unit), node(), tasks, skipped_at_limit=skipped_at_limit)
    judgement = Survives().judge(runs, Secrets())
    assert (judgement.cure[: len(cure)], judgement.is_certain) == (cure, is_certain)


@pytest.mark.parametrize(
    ("usual", "again", "now", "tasks", "found"),
    [
        (node(ENABLED), node(ENABLED), node(ENABLED), [], []),
        (node(ENABLED), node(ENABLED), node(STOPPED), [], [("stopped", "app.service")]),
        (node(ENABLED), node(ENABLED), node(), [], [("stopped", "app.service")]),
        (node(ENABLED), node(ENABLED), node(APP), [], [("disabled", "app.service")]),
        (node(ENABLED), node(STOPPED), node(), [], []),
        (node(ENABLED), node(), node(), [], []),
        (node(APP), node(APP), node(), [], []),
        (node(APP), node(APP), node(), [START], [("stopped", "app.service")]),
        (node(APP), node(APP), node(APP), [START], []),
        (node(replace(ENABLED, on_demand=True)), node(ENABLED), node(), [], []),
        (node(ports=[80]), node(ports=[80]), node(), [], [("port", "80")]),
        (node(ports=[80]), node(ports=[81]), node(), [], []),
    ],
)
def test_a_service_that_only_the_resumed_node_lacks(usual, again, now, tasks, found):
    runs = resumed(usual, again, now, tasks)
    differences = resume.find_differences(runs)
    assert [each[:3] for each in differences] == [
        (k, runs[2].injected_failures[0], name) for k, name in found
    ]
    assert resume.may_be_chance(differences) is bool(found)


RESTART = replace(HANDLER, arguments=[{"name": "app", "state": "restarted"}])


@pytest.mark.parametrize(
    ("path", "writer", "is_packaged", "is_stale"),
    [
        ("/etc/a", write("/etc/a", notifies=["reload"]), True, True),
        ("/etc/a", write("/etc/a"), True, False),
        ("/etc/a", write("/etc/a", registers=["r"]), True, True),
        ("/etc/a", write("/etc/a", registers=["r"], status="ok"), True, False),
        ("/srv/a", write("/srv/a", notifies=["reload"]), True, False),
        ("/srv/a", write("/srv/a", notifies=["reload"]), False, True),
        ("/etc/app/a", OTHER, True, True),
        (
            "/etc/a",
            task("a", "file", "changed", {"path": "/etc/a/b", "state": "absent"}, registers=["r"]),
            True,
            True,
        ),
    ],
)
def test_a_config_that_only_the_resumed_service_has_not_read(path, writer, is_packaged, is_stale):
    unit = replace(ENABLED, is_packaged=is_packaged)
    usual, now = (node(replace(unit, started=moment), files=[path]) for moment in (11, 9))
    tasks = [writer, replace(RESTART, conditions=["r is changed"])]
    differences = resume.find_differences(resumed(usual, usual, now, tasks))
    assert [(each.kind, each.config) for each in differences] == [("stale", path)] * is_stale
    assert not resume.may_be_chance(differences)


@pytest.mark.parametrize(
    ("failure", "skipped_at_limit", "cure", "is_certain"),
    [
        (InjectedFailure(CONFIG, OTHER), [OTHER], "A failed play drops its handlers", True),
        (InjectedFailure(RESULT, GUARDED), [CONFIG], "A task reports a change only once", False),
        (
            InjectedFailure(LOOK, GUARDED),
            [HANDLER],
            "The condition says that the work is done",
            False,
        ),
        (
            InjectedFailure(LOOK, GUARDED),
            [RESULT],
            "The condition says that the work is done",
            False,
        ),
    ],
)
def test_the_cure_fits_the_failure(failure, skipped_at_limit, cure, is_certain):
    usual = node(ENABLED, [80], ["/etc/a", "/etc/b"])
    runs = resumed(usual, usual, node(), failure=failure)
    runs[-1].skipped_at_limit = skipped_at_limit
    judgement = Resumes().judge(runs, Secrets())
    assert judgement.evidence[1:] == [
        "app.service is not running.",
        "Nothing listens on port 80.",
        "/etc/a is missing.",
    ]
    assert (judgement.cure[: len(cure)], judgement.is_certain) == (cure, is_certain)


@pytest.mark.parametrize(("has_died", "words"), [(False, "no such file"), (True, "app.service")])
def test_a_resumed_run_that_fails_is_put_down_to_that_nodes_failure(has_died, words):
    failed = task("failed", status="failed", message="no such file")
    points = [
        InjectedFailure(CONFIG, replace(OTHER, host="node2")),
        InjectedFailure(RESULT, GUARDED),
    ]
    again = run(Phase.RESUMED, {}, {}, [] if has_died else [failed], injected_failures=points)
    if has_died:
        again.observation.dead_services = [DeadService("app.service", START)]
    else:
        again.observation = Observation(
            {"node1": {"failed": 1}, RUN: {"exit": 2}}, ["node1"], tasks=[failed]
        )
    judgement = Resumes().judge([again], Secrets())
    assert judgement.verdict == "mismatch"
    assert judgement.summary == "after a failure midway, the next run fails too"
    assert judgement.evidence[0].startswith('On node1 the lab made "guarded" (p.yml:guarded) fail')
    assert words in judgement.evidence[2]
    assert judgement.cure.startswith("A task reports a change only once")


def test_resuming_with_nothing_lost_or_nowhere_to_fail():
    runs = resumed(node(), node(), node(), [CONFIG, OTHER, HANDLER])
    held, skipped = (Resumes().judge(each, Secrets()) for each in (runs, runs[:1]))
    assert (held.verdict, held.summary.partition("; ")[2]) == (
        "match",
        "the lab tried 1 of 1 place",
    )
    assert (skipped.verdict, skipped.summary[:25]) == ("skipped", "no failed task could lose")
