"""An Ansible callback that notes what ansible-runner's events leave out.

It runs inside ansible-playbook and appends one JSON line a note to the file in LAB_NOTES.
"""

import json
import os
import re
from pathlib import Path
from typing import Any

from ansible.plugins.callback import CallbackBase

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
# Nothing, or a value in which a module has masked one of its own no_log arguments.
_MASKED = re.compile(r"^$|\*{8}|VALUE_SPECIFIED_IN_NO_LOG_PARAMETER|\$REDACTED\$")
# The arguments that say what a task describes. A file's content is not among them.
_DESCRIBING = (
    *("dest", "path", "name", "user", "service", "unit", "state", "enabled", "mode", "owner"),
    *("group", "line", "regexp", "block", "replace", "option", "create", "creates", "system"),
    *("_raw_params", "cmd", "argv", "chdir"),
)


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "lab_notes"

    def _note(self, task: Any, host: Any, **facts: object) -> None:
        note = {"task": str(task._uuid), "host": host.name, **facts}
        with Path(os.environ["LAB_NOTES"]).open("a", encoding="utf-8") as notes:
            print(json.dumps(note, default=str), file=notes)

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._play = play

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        if task.action.endswith("pause") and not {"seconds", "minutes"} & set(task.args):
            self._note(task, host, prompt=True)
        if _is_turned_off("diff", task, self._play):
            self._note(task, host, no_diff=True)
        if _is_turned_off("check_mode", task, self._play):
            self._note(task, host, ignores_check=True)

    def _note_item(self, result: Any) -> None:
        task, host = result.task, result.host
        delegate = str(task.delegate_to or "")
        manager = self._play.get_variable_manager()
        target = manager._inventory.get_host(delegate) if delegate else host
        variables = manager.get_vars(self._play, target or host, task)
        connection = str(variables.get("ansible_connection") or task.connection)
        arguments = {key: task.args[key] for key in _DESCRIBING if task.args.get(key) is not None}
        # Only the result has the file's own path when `dest` names its folder, or starts with ~.
        if "dest" in arguments and not _MASKED.search(str(result.result.get("dest") or "")):
            arguments["dest"] = result.result["dest"]
        self._note(
            task,
            host,
            on_controller=connection.rpartition(".")[2] == "local" or delegate in _THIS_MACHINE,
            delegate=delegate,
            arguments=arguments,
            has_changed_when=bool(task.changed_when),
            becomes=bool(variables.get("ansible_become", task.become)),
            login=variables.get("ansible_user", ""),
            given_login=variables.get("lab_given_login", {}),
        )

    def v2_runner_on_ok(self, result: Any, **_: object) -> None:
        task = result.task
        if not (task.loop or task.loop_with):  # In a loop, each item has its own note.
            self._note_item(result)
        # Of a no_log result, runner drops even `changed`.
        if "censored" in result.result:
            cannot_fail = [str(each).lower() for each in task.failed_when] == ["false"]
            changed = bool(result.result.get("changed"))
            self._note(task, result.host, secret=True, changed=changed, cannot_fail=cannot_fail)

    v2_runner_on_failed = v2_runner_on_ok
    v2_runner_item_on_ok = v2_runner_item_on_failed = _note_item


def _is_turned_off(keyword: str, task: Any, play: Any) -> bool:
    """As written on the task or around it. The task's own attribute is also false by default."""
    around = []
    while task is not None:
        around += [task, getattr(task, "_role", None)]
        task = task._parent
    for each in [*around, play]:
        written = getattr(each, "_ds", None)
        if isinstance(written, dict) and keyword in written:
            return str(written[keyword]).lower() in ("false", "no")
    return False
