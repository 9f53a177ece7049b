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

    def v2_runner_on_ok(self, result: Any, **_: object) -> None:
        task, host = result.task, result.host
        variables = self._play.get_variable_manager().get_vars(self._play, host, task)
        connection = str(variables.get("ansible_connection") or task.connection)
        delegate = str(task.delegate_to or "")
        if connection.rpartition(".")[2] == "local" or delegate in _THIS_MACHINE:
            self._note(task, host, on_controller=True)
        elif delegate:
            self._note(task, host, delegate=delegate)

    v2_runner_on_failed = v2_runner_on_ok
