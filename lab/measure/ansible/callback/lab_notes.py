"""An Ansible callback that notes what ansible-runner's events leave out.

It runs inside ansible-playbook and appends one JSON line a note to the file in LAB_NOTES.
"""

import json
import os
from pathlib import Path
from typing import Any

from ansible.plugins.callback import CallbackBase

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "lab_notes"

    def _note(self, task: Any, host: Any, **facts: object) -> None:
        with Path(os.environ["LAB_NOTES"]).open("a", encoding="utf-8") as notes:
            print(json.dumps({"task": str(task._uuid), "host": host.name, **facts}), file=notes)

    def v2_playbook_on_play_start(self, play: Any) -> None:
        self._play = play

    def v2_runner_on_start(self, host: Any, task: Any) -> None:
        if task.action.endswith("pause") and not {"seconds", "minutes"} & set(task.args):
            self._note(task, host, prompt=True)

    def _note_place(self, result: Any) -> None:
        task, host = result.task, result.host
        variables = self._play.get_variable_manager().get_vars(self._play, host, task)
        connection = str(variables.get("ansible_connection") or task.connection)
        delegate = str(task.delegate_to or "")
        is_local = connection.rpartition(".")[2] == "local" or delegate in _THIS_MACHINE
        self._note(task, host, on_controller=is_local, delegate=delegate)

    def v2_runner_on_ok(self, result: Any, **_: object) -> None:
        task = result.task
        if not (task.loop or task.loop_with):  # In a loop, each item has its own place.
            self._note_place(result)
        # Of a no_log result, runner drops even `changed`.
        if "censored" in result.result:
            cannot_fail = [str(each).lower() for each in task.failed_when] == ["false"]
            changed = bool(result.result.get("changed"))
            self._note(task, result.host, secret=True, changed=changed, cannot_fail=cannot_fail)

    v2_runner_on_failed = v2_runner_on_ok
    v2_runner_item_on_ok = v2_runner_item_on_failed = _note_place
