"""A playbook applied to the stand, as an observation."""

import contextlib
import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lab.base.deadlines import stretched
from lab.base.errors import BadInput
from lab.base.limits import PLAY_SECONDS
from lab.base.parallel import in_parallel
from lab.facts.observation import (
    COUNTERS,
    FILES_CHANGED,
    HIDDEN_CHANGES,
    IN_RECAP,
    RUN,
    Observation,
    TaskResult,
)
from lab.facts.secrets import Secrets
from lab.measure.ansible import complaints, events
from lab.measure.ansible.runner import PlayRun, run_ansible
from lab.measure.snapshot import compare
from lab.measure.snapshot.reading import Snapshots
from lab.stand import access, ssh
from lab.stand.lifecycle import Stand

CALLBACKS = (str(Path(__file__).with_name("callback")), str(access.GUARD))
# A restarted sshd may take a moment to listen again.
LOGIN_SECONDS = 3
# They report a change, and change only Ansible's own inventory.
_BOOKKEEPING = ("group_by", "add_host")


@dataclass(frozen=True)
class Invocation:
    """One call of ansible-playbook. `settings` are variables on top of the stand's own."""

    arguments: Sequence[str]
    cwd: Path
    settings: dict[str, str] = field(default_factory=dict)
    vault_password: str | None = field(default=None, repr=False)


@dataclass
class History:
    """What the plays on a stand so far mean for the next one."""

    secrets: Secrets = field(default_factory=Secrets)
    tasks: list[TaskResult] = field(default_factory=list)


def run(
    stand: Stand, invocation: Invocation, secrets: Secrets, seconds: float, stream: bool
) -> PlayRun:
    password = invocation.vault_password
    return run_ansible(
        invocation.arguments,
        invocation.cwd,
        stand.environment() | invocation.settings,
        seconds,
        watch=stand.verify if stand.nodes else None,
        stream=secrets if stream else None,
        callbacks=CALLBACKS,
        passwords={r"^Vault password.*:\s*$": password} if password else None,
    )


def play(
    stand: Stand,
    invocation: Invocation,
    history: History,
    *,
    seconds: float = PLAY_SECONDS,
    stream: bool = False,
) -> Observation:
    secrets = history.secrets
    shown = [_shown(argument, secrets) for argument in invocation.arguments]
    with stand.watched():
        ended = run(stand, invocation, secrets, seconds, stream)
        tasks = events.task_results(ended.events, ended.notes, secrets)
        _require_reachable(stand, tasks)
        _wait_for_rebooted(stand, tasks)
    history.tasks += tasks
    recap = events.recap(ended.events)
    observation = Observation({}, list(stand.nodes), ended.seconds, tasks=tasks)
    counters = recap or {}
    for host in dict.fromkeys([*stand.nodes, *counters]):
        observation.values[host] = counters.get(host, dict.fromkeys(COUNTERS, 0))
        observation.values[host][IN_RECAP] = "yes" if host in counters else "no"
    observation.values[RUN] = {
        "exit": ended.exit,
        "changed": sum(int(host["changed"] or 0) for host in counters.values()),
        "evaluated": "yes" if any(task.is_evaluated for task in tasks) else "no",
    }
    observation.commands = [shlex.join(["ansible-playbook", *shown])]
    unmatched = events.plays_without_hosts(ended.events)
    observation.plays_without_hosts = [name for name, _ in unmatched]
    observation.patterns_without_hosts = [pattern for _, pattern in unmatched]
    if ended.exit:
        said = complaints.from_the_error(complaints.loose_text(ended.events))
        observation.last_words = secrets.mask(said)
        if recap is None:
            observation.problems[RUN] = {"exit": observation.last_words}
    return observation


def _shown(argument: str, secrets: Secrets) -> str:
    option, _, variables = argument.partition("=")
    return f"{option}={secrets.mask_variables(variables)}" if option == "--extra-vars" else argument


def _require_reachable(stand: Stand, tasks: Sequence[TaskResult]) -> None:
    """Ansible also says "unreachable" for a playbook's own wrong user or address.

    So a node that it never reached is asked too: if it does not answer us, nothing was measured.
    """
    reached = {task.node for task in tasks if task.is_evaluated}
    for name in {task.node for task in tasks if task.status == "unreachable"} - reached:
        if name in stand.nodes:
            stand.nodes[name].close()
            stand.nodes[name].connect()


def _wait_for_rebooted(stand: Stand, tasks: Sequence[TaskResult]) -> None:
    for task in tasks:
        is_back = task.short_module in ("reboot", "wait_for_connection") and task.is_evaluated
        if is_back and task.node in stand.nodes:
            with contextlib.suppress(ssh.NodeLost):  # A later task may have locked us out.
                stand.nodes[task.node].wait_for_units()


def record_lock_outs(stand: Stand, observation: Observation) -> None:
    """Try a new login wherever the play worked, as each user that it logged in as."""
    logins = set()
    for task in observation.tasks:
        if task.node in stand.nodes and (task.is_evaluated or task.status == "failed"):
            logins.add((task.node, task.login or ssh.USER))

    def is_locked(login: tuple[str, str]) -> bool:
        deadline = time.monotonic() + stretched(LOGIN_SECONDS)
        while not stand.nodes[login[0]].accepts(login[1]):
            if time.monotonic() > deadline:
                return True
            time.sleep(0.5)
        return False

    with stand.watched():
        locked = in_parallel(is_locked, sorted(logins), stand.verify)
    for (node, _), is_out in zip(sorted(logins), locked, strict=True):
        if is_out and node not in observation.locked_out:
            observation.locked_out.append(node)


def record_changes(
    observation: Observation,
    before: Snapshots,
    after: Snapshots,
    history: History,
    ignore: Sequence[str] = (),
) -> None:
    """Add the nodes' own account of a play to Ansible's."""
    for node in observation.nodes:
        _remember_secret_files(node, before, after, history)
        comparison = compare.Comparison(node, before[node], after[node], observation.tasks)
        found = comparison.changes(ignore, history.secrets)
        observation.changes += found
        observation.values[node][FILES_CHANGED] = len(found)
        observation.values[node][HIDDEN_CHANGES] = sum(each.is_hidden for each in found)
    for task in observation.tasks:
        if task.module in _BOOKKEEPING and task.status == "changed":
            task.status, task.changed = "ok", False
            for row in (task.host, RUN):
                counters = observation.values[row]
                counters["changed"] = max(0, int(counters["changed"] or 0) - 1)


def _remember_secret_files(
    node: str, before: Snapshots, after: Snapshots, history: History
) -> None:
    """Among those about to be compared, the ones that an earlier play's secret task wrote."""
    tasks = compare.ran_on(node, history.tasks)
    if not any(task.secret for task in tasks):
        return
    for path, entry in before[node].entries.items():
        if entry.text and entry != after[node].entries.get(path):
            writer = compare.writer(path, before[node], tasks)
            if writer and writer.secret:
                history.secrets.paths.add(path)


def load_failure(observation: Observation) -> BadInput | None:
    """Ansible gave up with no recap, so the fault is in the files and not on a node."""
    complaint = observation.problems.get(RUN)
    return BadInput("play.unusable", complaint["exit"]) if complaint else None
