"""One run of the user's project on a stand, with every check that a verdict on it needs."""

import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from lab.facts.observation import Observation, TaskResult
from lab.features.playbook import blame
from lab.features.playbook.limits import SERVICE_MODULES
from lab.features.playbook.project import Project
from lab.measure.ansible import on_stand
from lab.measure.ansible.on_stand import History
from lab.stand.lifecycle import Stand

# Molecule's tags, for tasks that a test is meant to leave out.
NOT_IN_A_TEST = "--skip-tags=notest,molecule-notest"
NOT_IN_A_SECOND_RUN = "--skip-tags=molecule-idempotence-notest"
JOURNAL_SECONDS = 20


@dataclass
class Applier:
    stand: Stand
    project: Project
    stream: bool
    history: History = field(default_factory=History)

    def apply(self, flags: Sequence[str] = (), diffs: bool = False) -> Observation:
        """Raises unless the outcome is the playbook's own. `diffs` cost a round trip a file."""
        stand, project = self.stand, self.project
        self.history.secrets.values |= project.secrets().values
        invocation = project.invocation(stand, flags)
        invocation.settings["ANSIBLE_DIFF_ALWAYS"] = str(diffs)
        began = time.time()
        seen = on_stand.play(
            stand, invocation, self.history, seconds=project.options.timeout, stream=self.stream
        )
        blame.require_loaded(seen, project)
        blame.require_systemd_where_needed(stand, seen, self.history.tasks)
        if "--check" not in flags:  # A dry run may fail on any server.
            on_stand.record_lock_outs(stand, seen)
            # A service that has to be started again in a second run has died since the first.
            again = NOT_IN_A_SECOND_RUN in flags
            started = [task for task in seen.tasks if task.changed and again]
            self._add_journals([*seen.fatal_tasks, *started], seen)
            blame.require_within_limits(stand, seen, began)
        return seen

    def _add_journals(self, tasks: Sequence[TaskResult], seen: Observation) -> None:
        """Ansible only says that a service did not start. Why is on the node."""
        for task in tasks:
            if task.short_module not in SERVICE_MODULES or task.secret or not task.arguments:
                continue
            if task.node in self.stand.nodes and task.node not in seen.locked_out:
                unit = shlex.quote(f"--unit={task.arguments[-1].get('name')}")
                # systemd's own lines only repeat that it failed.
                command = (
                    f"sudo -n journalctl -q -n 40 {unit} | grep -v ' systemd\\[1]' | tail -n 3"
                )
                lines = (
                    self.stand.nodes[task.node].run(command, JOURNAL_SECONDS).stdout.splitlines()
                )
                said = [line.partition("]: ")[2] for line in lines]
                words = "\n".join(filter(None, [task.message, *dict.fromkeys(said)]))
                task.unmasked = words
                task.message = self.history.secrets.mask(words)
