"""The user's own servers, reached as their Ansible reaches them."""

import json
import os
import re
from collections.abc import Sequence
from pathlib import Path

import yaml

from lab.base import processes, terminal
from lab.base.errors import BadInput, CannotMeasure
from lab.base.i18n import t
from lab.facts.observation import Observation
from lab.measure.ansible import events
from lab.measure.ansible.events import Event
from lab.measure.ansible.runner import run_playbook
from lab.measure.probes.batch import Batch, Unread
from lab.stand.folder import scratch
from lab.stand.names import in_order

FORKS = 30
# Of bytes that are not UTF-8. Saved baselines hold them this way too.
_ANSIBLES_SPELLING = "surrogateescape"
# Settings that would make the run do something other than read every host once.
_OVERRIDES = {
    "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "True",
    "ANSIBLE_ANY_ERRORS_FATAL": "False",
    "ANSIBLE_SKIP_TAGS": "",
    "ANSIBLE_VERBOSITY": "0",  # From -vvv on, Ansible prints connection details.
    "ANSIBLE_DEBUG": "False",
    "ANSIBLE_BECOME_ASK_PASS": "False",
    "ANSIBLE_ASK_PASS": "False",
    "ANSIBLE_ASK_VAULT_PASS": "False",
    "ANSIBLE_STRATEGY": "linear",
}
# Ansible's other failure messages can quote a variable's value, which may be a password.
_SAFE_FAILURE = re.compile(
    r"(Missing|Incorrect) \w+ password|Timeout \(\d+s\) waiting for privilege escalation prompt"
    r"|you must install the sshpass program|Host Key checking is enabled|Timed out after \d+ second"
    r"|\w+ is not in the sudoers file|sudo: (command )?not found|a password is required"
)


def read(
    batch: Batch,
    stand: str,
    inventories: Sequence[str],
    limit: str | None,
    become: bool,
    become_password: str | None,
    stream: bool,
) -> Observation:
    processes.require_ssh()
    with scratch(stand) as folder:
        playbook = folder.path / "audit.yml"
        playbook.write_text(_playbook(batch), "utf-8")
        arguments = [str(playbook), *(f"--inventory={source}" for source in inventories)]
        arguments += [f"--forks={os.environ.get('ANSIBLE_FORKS', FORKS)}", "--tags=all"]
        arguments += [f"--limit={limit}"] if limit else []
        arguments += ["--become"] if become else []
        arguments += ["--ask-become-pass"] if become_password else []
        environment = {
            # A terminal login is written to the host's wtmp; only sudo or su may need one.
            **({} if become else {"ANSIBLE_SSH_USETTY": "False"}),
            **os.environ,
            **_OVERRIDES,
            "LC_ALL": processes.UTF8_LOCALE,
            "TMPDIR": str(folder.path),
            # Masters of our own: they end with the run, and each one checks its host's key.
            "ANSIBLE_SSH_CONTROL_PATH_DIR": str(folder.path),
            processes.OWNER_VARIABLE: str(folder.path),
        }
        passwords = {r"^BECOME password.*:\s*$": become_password} if become_password else None
        run = run_playbook(
            arguments,
            Path.cwd(),
            environment,
            3600,
            passwords=passwords,
            silence=batch.host_seconds + 60,
        )
    if events.recap(run.events) is None:
        raise _refusal(events.loose_text(run.events), inventories, limit)
    outputs = {}
    for event in run.events:
        if event["event"] in events.RESULT_EVENTS:
            host = event["event_data"]["host"]
            outputs[host] = _output(batch, event)
            if stream:  # Not Ansible's own lines, which may quote the inventory.
                terminal.note(f"{events.RESULT_EVENTS[event['event']]}: [{host}]")
    by_host = {host: outputs[host] for host in sorted(outputs, key=in_order)}
    observation = batch.observation(by_host, _ANSIBLES_SPELLING)
    observation.seconds = run.seconds
    return observation


def _playbook(batch: Batch) -> str:
    # `raw` needs no Python on the host. !unsafe keeps Ansible from templating the user's commands.
    command = yaml.safe_dump(batch.command, default_style='"', width=1 << 30).strip()
    task = {
        "name": "probes",
        "ansible.builtin.raw": "{{ lab_audit_command }}",
        "timeout": batch.host_seconds,
    }
    return (
        "- hosts: all\n  gather_facts: false\n"
        f"  vars:\n    lab_audit_command: !unsafe {command}\n  tasks: [{json.dumps(task)}]\n"
    )


def _output(batch: Batch, event: Event) -> bytes | Unread:
    result = event["event_data"].get("res") or {}
    if batch.mark in str(result.get("stdout")):
        return str(result["stdout"]).encode(errors=_ANSIBLES_SPELLING)
    words = " ".join(str(result.get(key) or "") for key in ("msg", "stdout", "stderr"))
    if event["event"] == "runner_on_unreachable":
        return Unread(_connection_problem(words))
    known = _SAFE_FAILURE.search(words)
    return Unread(known[0] if known else t("audit.failed_host"))


def _connection_problem(words: str) -> str:
    if "Host key verification failed" in words:
        return t("audit.host_key")
    return words.partition("via ssh:")[2].strip() or words.strip()


def _refusal(complaint: str, inventories: Sequence[str], limit: str | None) -> Exception:
    """Names the cause without Ansible's own words, since they quote lines of the inventory."""
    try_it = " ".join(["ansible-inventory --graph", *(f"-i {source}" for source in inventories)])
    if "no hosts to target" in complaint and limit:
        return BadInput("audit.limit_empty", limit=limit)
    if re.search(r"vault|decrypt", complaint, re.IGNORECASE):
        return BadInput("audit.vault")
    if re.search(r"pars(e|ing)", complaint, re.IGNORECASE):
        where = events.origin(complaint) or ", ".join(inventories)
        return BadInput("audit.bad_inventory", path=where, command=try_it)
    return CannotMeasure("audit.ansible_refused", command=try_it)
