"""An Ansible callback that lets later plays reuse the modules that an earlier one packed.

Packing is a quarter of a short play, and Ansible throws the packs away when it exits. They are
kept in the stand's folder until a reset. If Ansible moves its cache, this just finds nothing.
"""

import contextlib
import os
from pathlib import Path
from typing import Any

from ansible import constants
from ansible.plugins.callback import CallbackBase
from ansible.release import __version__


def _link_packs(source: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    # Only Ansible's own modules: a user may edit theirs between two plays.
    for pack in source.glob("ansible.modules.*"):
        if not pack.name.endswith((".lock", "-part")):
            with contextlib.suppress(OSError):
                os.link(pack, target / pack.name)


class CallbackModule(CallbackBase):  # type: ignore[misc]
    CALLBACK_VERSION = 2.0
    CALLBACK_TYPE = "aggregate"
    CALLBACK_NAME = "lab_packs"

    def v2_playbook_on_start(self, playbook: Any) -> None:
        # By version, since a stand can outlive an upgrade.
        self._kept = Path(os.environ["LAB_PROCESS_OF"], f"packs-{__version__}")
        self._live = Path(constants.DEFAULT_LOCAL_TMP, "ansiballz_cache")
        _link_packs(self._kept, self._live)

    def v2_playbook_on_stats(self, stats: Any) -> None:
        _link_packs(self._live, self._kept)
