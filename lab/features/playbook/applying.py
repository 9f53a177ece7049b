"""One run of the user's project on a stand, with every check that a verdict on it needs."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from lab.facts.observation import Observation
from lab.features.playbook import blame
from lab.features.playbook.project import Project
from lab.measure.ansible import on_stand
from lab.measure.ansible.on_stand import History
from lab.stand.lifecycle import Stand

# Molecule's tags, for tasks that a test is meant to leave out.
NOT_IN_A_TEST = "--skip-tags=notest,molecule-notest"
NOT_IN_A_SECOND_RUN = "--skip-tags=molecule-idempotence-notest"


@dataclass
class Applier:
    stand: Stand
    project: Project
    stream: bool
    history: History = field(default_factory=History)

    def apply(self, flags: Sequence[str] = (), diffs: bool = False) -> Observation:
        """Raises unless the outcome is the playbook's own. `diffs` cost a round trip a file."""
        stand, project = self.stand, self.project
        invocation = project.invocation(stand, flags)
        invocation.settings["ANSIBLE_DIFF_ALWAYS"] = str(diffs)
        began = time.time()
        seen = on_stand.play(
            stand, invocation, self.history, seconds=project.options.timeout, stream=self.stream
        )
        blame.require_loaded(seen, project)
        if "--check" not in flags:  # A dry run may fail on any server.
            on_stand.record_lock_outs(stand, seen)
            blame.require_within_limits(stand, seen, began)
        return seen
