"""Starts the ansible or ansible-playbook that is installed beside the lab, whatever PATH holds.

It runs as a program of its own. Two things have to be arranged before Ansible reads any file,
which is too early for a callback. Each adds JSON lines to the file in LAB_NOTES.
"""

import gc
import json
import os
import sys
from pathlib import Path
from typing import Any


def note(**facts: object) -> None:
    with Path(os.environ["LAB_NOTES"]).open("a", encoding="utf-8") as notes:
        print(json.dumps(facts), file=notes)


def note_what_vaults_hold() -> None:
    """So that the lab can keep it off the screen."""
    from ansible.parsing.vault import VaultLib

    decrypt = VaultLib.decrypt_and_get_vault_id

    def noting(*arguments: Any, **named: Any) -> Any:
        opened = decrypt(*arguments, **named)
        note(vault=opened[0].decode(errors="replace"))
        return opened

    VaultLib.decrypt_and_get_vault_id = noting


def groups_made_in(tasks: list[Any]) -> list[str]:
    """As written, so they may hold variables."""
    names = []
    for task in tasks:
        if hasattr(task, "block"):
            names += groups_made_in(task.block)
        elif task.action.endswith(("group_by", "add_host")):
            keys = ("key", "groups", "group", "groupname")
            names += [str(task.args[key]) for key in keys if key in task.args]
    return names


def note_the_outline() -> None:
    """With --list-hosts: the inventory's hosts and each play's pattern, as data."""
    from ansible.executor.playbook_executor import PlaybookExecutor

    run = PlaybookExecutor.run

    def noting(executor: Any) -> Any:
        (playbook,) = listed = run(executor)
        plays = []
        for play in playbook["plays"]:
            patterns = [str(pattern) for pattern in play.hosts]
            plays.append({"patterns": patterns, "makes": groups_made_in(play.compile())})
        note(plays=plays, hosts=[host.name for host in executor._inventory.get_hosts()])
        return listed

    PlaybookExecutor.run = noting


if __name__ == "__main__":
    gc.set_threshold(100_000)  # Collecting garbage less often saves a twentieth of a play.
    # Ansible looks beside this name for ssh's password helper.
    sys.argv = sys.argv[1:]
    if Path(sys.argv[0]).name == "ansible":
        from ansible.cli.adhoc import main
    else:
        from ansible.cli.playbook import main

    if os.environ.get("LAB_ON_STAND"):
        note_what_vaults_hold()
    if "--list-hosts" in sys.argv and os.environ.get("LAB_OUTLINE"):
        note_the_outline()
    try:
        main()
    finally:
        gc.freeze()  # Nothing is worth collecting on the way out.
