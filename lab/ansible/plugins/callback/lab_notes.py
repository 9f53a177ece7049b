"""Notes what ansible-runner's events leave out.

This callback runs inside ansible-playbook. It appends each note to the file in LAB_NOTES, as a
line of JSON.
"""

import difflib
import json
import os
import re
from pathlib import Path
from typing import Any

from ansible.plugins.callback import CallbackBase

_UNDEFINED = re.compile(r"'(\w+)' is undefined")
# This matches a name that is a whole value, starts a path, or is what a setting is set to.
_BARE = re.compile(r"(?:^|(?<==)|(?<==\$)|(?<=^\$))([a-z_][\w.]*)(?=/|$)", re.MULTILINE)
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_ANY_HOST = ""
# This matches an empty value, or one in which a module has masked its own no_log argument.
_MASKED = re.compile(r"^$|\*{8}|VALUE_SPECIFIED_IN_NO_LOG_PARAMETER|\$REDACTED\$")
# Only these arguments are noted. They say what a task describes, without any file's content.
_DESCRIBING = (
    *("dest", "path", "name", "user", "service", "unit", "state", "enabled", "mode", "owner"),
    *("group", "line", "regexp", "block", "replace", "option", "create", "creates", "system"),
    *("_raw_params", "cmd", "argv", "chdir", "src", "deb", "pkg", "package", "groups"),
    *("cron_file", "key", "scope", "removes", "shell", "home", "append", "comment", "uid", "gid"),
    *("create_home", "createhome", "validate", "backup"),
)


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "lab_notes"

    def __init__(self) -> None:
        super().__init__()
        self._may_have_ended_early = False

    def _note(self, task: Any, host: Any, **facts: object) -> None:
        _write({"task": str(task._uuid), "host": host.name, **facts})

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._note_cut_off_tasks()
        self._play = play
        inventory = play.get_variable_manager()._inventory
        self._hosts = inventory.get_hosts(play.hosts)
        if inventory._subset:  # The run has a --limit.
            chosen = inventory.get_hosts(ignore_restrictions=True)
            left_out = [name for name, host in inventory.hosts.items() if host not in chosen]
            named = inventory.get_hosts(play.hosts, ignore_limits=True, ignore_restrictions=True)
            _write({"left_out": left_out, "play": str(play._uuid), "has_hosts": bool(named)})
        self._started: set[tuple[str, str]] = set()

    def v2_playbook_on_task_start(self, task: Any, is_conditional: bool) -> None:
        if task.action.endswith("meta") and str(task.args.get("_raw_params")).startswith("end_"):
            self._may_have_ended_early = True

    def v2_playbook_on_stats(self, stats: Any) -> None:
        self._note_cut_off_tasks()

    def _note_cut_off_tasks(self) -> None:
        """Note the tasks that never started in the play that has just ended.

        Ansible itself reports nothing about the tasks after `meta: end_play`.
        """
        if not self._may_have_ended_early:
            return
        self._may_have_ended_early = False
        for block in self._play.compile():
            for task in _list_tasks(block.filter_tagged_tasks({})):
                for host in self._hosts:
                    where = _ANY_HOST if task.run_once else host.name
                    if (task.get_path(), where) not in self._started:
                        self._note(task, host, cut_off=str(task.get_name()))

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        self._started.add((task.get_path(), host.name))
        self._started.add((task.get_path(), _ANY_HOST))
        if task.action.endswith("pause") and not {"seconds", "minutes"} & set(task.args):
            self._note(task, host, prompt=True)
        if _is_turned_off("diff", task, self._play):
            self._note(task, host, no_diff=True)
        if _is_turned_off("check_mode", task, self._play):
            self._note(task, host, ignores_check=True)

    def _note_item(self, result: Any) -> None:
        """Note where and how a task ran, or one item of its loop."""
        task = result.task
        host = result.host
        delegate = str(task.delegate_to or "")
        manager = self._play.get_variable_manager()
        target = manager._inventory.get_host(delegate) if delegate else host
        variables = manager.get_vars(self._play, target or host, task)
        connection = str(variables.get("ansible_connection") or task.connection)
        arguments = {}
        for key in _DESCRIBING:
            if task.args.get(key) is not None:
                arguments[key] = task.args[key]
        # Only the result has the file's own path when `dest` names its folder, or starts with ~.
        if "dest" in arguments and not _MASKED.search(str(result.result.get("dest") or "")):
            arguments["dest"] = result.result["dest"]
        self._note(
            task,
            host,
            on_controller=connection.rpartition(".")[2] == "local" or delegate in _THIS_MACHINE,
            delegate=delegate,
            module=task.action,
            arguments=arguments,
            argument_names=list(task.args),
            bare_variables=_find_bare_variables(task, variables),
            has_changed_when=bool(task.changed_when),
            becomes=bool(variables.get("ansible_become", task.become)),
            become_user=task.become_user,
            login=variables.get("ansible_user", ""),
            given_login=variables.get("lab_given_login", {}),
            **_read_keywords(task),
        )
        self._note_undefined(result)

    def _note_undefined(self, result: Any) -> None:
        """Note who has the variable that a task missed, and which of its own has a name like it."""
        undefined = _UNDEFINED.search(str(result.result.get("msg")))
        if not undefined:
            return
        name = undefined[1]
        variables = self._play.get_variable_manager().get_vars(self._play, result.host, result.task)
        others = [other for other in variables if other != name and not other.startswith("lab_")]
        if not name.startswith("ansible_"):
            others = [other for other in others if not other.startswith("ansible_")]
        similar = difflib.get_close_matches(name, others, n=1, cutoff=0.8)
        owners = self._find_owners(name, result.host)
        self._note(result.task, result.host, defined_for=owners, similar_variable="".join(similar))

    def _find_owners(self, variable: str, host: Any) -> list[str]:
        """List the groups, or else the other hosts, that have a variable which this host lacks."""
        manager = self._play.get_variable_manager()
        inventory = manager._inventory
        owners = set()
        for other in inventory.hosts.values():
            if variable in manager.get_vars(self._play, other):
                owners.add(other.name)
        if host.name in owners:
            return []
        groups = []
        for name, members in inventory.get_groups_dict().items():
            if members and owners.issuperset(members) and name != "ungrouped":
                groups.append(name)
        return groups or sorted(owners)

    def v2_runner_on_unreachable(self, result: Any) -> None:
        """Note a delegate, since it is the one that was not reached."""
        if result.task.delegate_to:
            self._note_item(result)

    def v2_runner_on_ok(self, result: Any, **_: object) -> None:
        task = result.task
        if not (task.loop or task.loop_with):  # In a loop, each item has its own note.
            self._note_item(result)
        else:
            self._note_undefined(result)
        # Runner drops everything from a no_log result, even `changed`.
        if "censored" in result.result:
            failed_when = [str(condition).lower() for condition in task.failed_when]
            cannot_fail = failed_when == ["false"]
            changed = bool(result.result.get("changed"))
            self._note(task, result.host, secret=True, changed=changed, cannot_fail=cannot_fail)

    v2_runner_on_failed = v2_runner_on_ok
    v2_runner_item_on_ok = _note_item
    v2_runner_item_on_failed = _note_item


def _write(note: dict[str, object]) -> None:
    with Path(os.environ["LAB_NOTES"]).open("a", encoding="utf-8") as notes:
        print(json.dumps(note, default=str), file=notes)


def _list_tasks(block: Any) -> list[Any]:
    """List the tasks of a block and of the blocks in it, apart from `rescue` and `meta`."""
    tasks = []
    for child in [*block.block, *block.always]:
        if hasattr(child, "block"):
            tasks += _list_tasks(child)
        elif not child.action.endswith("meta"):
            tasks.append(child)
    return tasks


def _find_bare_variables(task: Any, variables: Any) -> list[str]:
    """List the variables whose name stands where a value should, in the task as it was written."""
    written = getattr(task, "_ds", None)
    if not isinstance(written, dict):
        return []
    values = []
    for key, arguments in written.items():
        if key.startswith("with_"):
            values.append(arguments)
        if key.rpartition(".")[2] == task.action.rpartition(".")[2] and isinstance(arguments, dict):
            for value in arguments.values():
                values += value if isinstance(value, list) else [value]
    known = {*variables, "item"} if task.loop or task.loop_with else variables
    names = []
    for value in values:
        if isinstance(value, str):
            names += [name for name in _BARE.findall(value) if name.partition(".")[0] in known]
    return names


def _read_keywords(task: Any) -> dict[str, object]:
    """Read the keywords that tie a task to other tasks, such as `when`, `register` and `notify`."""
    conditions: list[str] = []
    answers_to = []
    # The task's parents count too: an include keeps its own condition, and may be a handler.
    level = task
    while level is not None:
        conditions += map(str, level.when or [])
        if hasattr(level, "listen"):
            answers_to += [level.name, *level.listen]
        level = level._parent
    register = task.register or []
    return {
        "conditions": list(dict.fromkeys(conditions)),
        "registers": [register] if isinstance(register, str) else list(register),
        "notifies": task.notify or [],
        "answers_to": answers_to,
        "tags": [str(tag) for tag in task.tags],
        "handles_failure": bool(task.ignore_errors or task.failed_when),
        "is_detached": bool(task.async_val and not task.poll),
    }


def _is_turned_off(keyword: str, task: Any, play: Any) -> bool:
    """Tell whether the keyword is set to false on the task, or on a block, role or play around it.

    This reads the YAML as it was written, because the task's attribute is also false by default.
    """
    levels = []
    while task is not None:
        levels += [task, getattr(task, "_role", None)]
        task = task._parent
    levels.append(play)
    for level in levels:
        written = getattr(level, "_ds", None)
        if isinstance(written, dict) and keyword in written:
            return str(written[keyword]).lower() in ("false", "no")
    return False
