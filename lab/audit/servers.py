"""The user's own servers, reached as their Ansible reaches them."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from lab.ansible import console, events, runner
from lab.ansible.events import Event
from lab.ansible.runner import Ansible, Orders
from lab.core import processes, terminal
from lab.core.deadlines import stretched
from lab.core.errors import BadInput, CannotMeasure
from lab.core.i18n import t
from lab.core.observation import Observation
from lab.core.secrets import Secrets
from lab.nodes.folder import scratch
from lab.nodes.names import natural_order
from lab.nodes.probes.batch import Batch, Unread

FORKS = 30
# Of bytes that are not UTF-8. Saved baselines hold them this way too.
_ANSIBLES_SPELLING = "surrogateescape"
# Settings that would make the run do something other than read every host once.
_OVERRIDES = {
    "ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED": "True",
    "ANSIBLE_ANY_ERRORS_FATAL": "False",
    "ANSIBLE_HOST_PATTERN_MISMATCH": "error",  # A typo in --limit is otherwise ignored.
    "ANSIBLE_LOAD_CALLBACK_PLUGINS": "True",
    "ANSIBLE_CALLBACKS_ENABLED": "awx_display",  # The user's would log results that are unmasked.
    "ANSIBLE_ACTION_PLUGINS": str(runner.PLUGINS / "action"),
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
    secrets: Secrets,
) -> Observation:
    """The values are the true ones. What Ansible knows to be secret is added to `secrets`."""
    processes.require_ssh()
    with scratch(stand) as folder:
        # Ad hoc: a playbook in our folder would hide the group_vars in the user's.
        arguments = ["all", "--module-name=lab_probes"]
        arguments += [f"--task-timeout={stretched(batch.host_seconds)}"]
        arguments += [f"--inventory={source}" for source in inventories]
        arguments += [f"--forks={os.environ.get('ANSIBLE_FORKS', FORKS)}"]
        arguments += [f"--limit={limit}"] if limit else []
        arguments += ["--become"] if become else []
        arguments += ["--ask-become-pass"] if become_password else []
        environment = {
            **os.environ,
            **_OVERRIDES,
            "LAB_PROBES": batch.command,
            "TMPDIR": str(folder.path),
            # Masters of our own: they end with the run, and each one checks its host's key.
            "ANSIBLE_SSH_CONTROL_PATH_DIR": str(folder.path),
            processes.OWNER_VARIABLE: str(folder.path),
        }
        passwords = {r"^BECOME password.*:\s*$": become_password} if become_password else None
        silence = batch.host_seconds + 60
        ansible = Ansible(Path.cwd(), environment, (), passwords, silence, program="ansible")
        run = ansible.run(Orders(arguments), 3600)
        ansible.dismiss()
    if events.recap(run.events) is None:
        raise _explain_error(console.text_outside_tasks(run.events), inventories, limit)
    secrets.add_notes(run.notes)
    secrets.add_value(become_password or "")
    outputs = {}
    for event in run.events:
        if event["event"] in events.RESULT_EVENTS:
            host = event["event_data"]["host"]
            outputs[host] = _output(batch, event)
            if stream:  # Not Ansible's own lines, which may quote the inventory.
                terminal.note(f"{events.RESULT_EVENTS[event['event']]}: [{host}]")
    # Ansible takes these for known in any inventory, and then leaves them out of "all".
    if limit and "&" not in limit:
        for name in {"localhost", "127.0.0.1"}.intersection(re.split("[,:]", limit)) - {*outputs}:
            raise BadInput("audit.unknown_name", name=name, command=_listing_command(inventories))
    by_host = {host: outputs[host] for host in sorted(outputs, key=natural_order)}
    return batch.observation(by_host, _ANSIBLES_SPELLING)


def _output(batch: Batch, event: Event) -> bytes | Unread:
    result = event["event_data"].get("res") or {}
    if batch.mark in str(result.get("stdout")):
        return str(result["stdout"]).encode(errors=_ANSIBLES_SPELLING)
    words = " ".join(str(result.get(key) or "") for key in ("msg", "stdout", "stderr"))
    if event["event"] == "runner_on_unreachable":
        return Unread(_connection_problem(words))
    match = _SAFE_FAILURE.search(words)
    return Unread(match[0] if match else t("audit.failed_host"))


def _connection_problem(words: str) -> str:
    if "Host key verification failed" in words:
        return t("audit.host_key")
    return words.partition("via ssh:")[2].strip() or words.strip()


def _listing_command(inventories: Sequence[str]) -> str:
    return console.inventory_command("ansible-inventory --graph", inventories)


def _explain_error(error: str, inventories: Sequence[str], limit: str | None) -> Exception:
    """Names the cause without Ansible's own words, since they quote lines of the inventory."""
    try_it = _listing_command(inventories)
    reasons = console.reasons(error)
    if re.search(console.VAULT_WORDS, reasons):
        return BadInput("audit.vault")
    if re.search(f"parsing failed|Could not process|{console.INVENTORY_WORDS}", reasons):
        place = console.locate_inventory(error, inventories, "ansible-inventory")
        return BadInput("audit.bad_inventory", **place)
    if unknown := re.search(r"Could not match supplied host pattern, ignoring: (\S+)", reasons):
        return BadInput("audit.unknown_name", name=unknown[1], command=try_it)
    if re.search(r"no hosts to target|subscripted pattern|Invalid host list pattern", reasons):
        return BadInput("audit.limit_empty", limit=limit)
    if re.search(r"Unable to find limit file|must be a file", reasons):
        return BadInput("audit.no_limit_file", limit=limit)
    return CannotMeasure("audit.ansible_refused", command=try_it)
