"""The user's own playbook, made ready for the stand."""

import configparser
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.base.errors import BadInput
from lab.base.files import read_text
from lab.base.limits import PLAY_SECONDS
from lab.measure.ansible.on_stand import Invocation
from lab.measure.ansible.readable import require_playbook
from lab.stand import access
from lab.stand.lifecycle import Stand

GROUPS_FILE = "groups.ini"


@dataclass(frozen=True)
class Project:
    path: Path
    groups: Sequence[str] = ()
    extra_vars: Sequence[str] = ()
    timeout: int = PLAY_SECONDS

    def __post_init__(self) -> None:
        require_playbook(self.path)

    def inventory(self, nodes: Sequence[str]) -> str:
        """All nodes are in web unless --group says otherwise."""
        given: dict[str, list[str]] = {}
        for text in self.groups:
            name, _, listed = (part.strip() for part in text.partition("="))
            members = [member.strip() for member in listed.split(",") if member.strip()]
            if not (
                re.fullmatch(r"[A-Za-z_][\w-]*", name, re.A) and members and {*members} <= {*nodes}
            ):
                raise BadInput("play.bad_group", text=text, nodes=", ".join(nodes))
            given.setdefault(name, []).extend(members)
        return "\n".join([*nodes, access.inventory({access.GROUP: list(nodes), **given})])

    def invocation(self, stand: Stand, flags: Sequence[str]) -> Invocation:
        arguments = []
        if self.groups:
            stand.folder.work.mkdir(exist_ok=True)
            inventory = stand.folder.work / GROUPS_FILE
            inventory.write_text(self.inventory(list(stand.nodes)), "utf-8")
            arguments += ["-i", str(inventory)]
        arguments += [os.path.relpath(self.path), *flags]
        arguments += [f"--extra-vars={each}" for each in self.extra_vars]
        return Invocation(arguments, Path.cwd(), self._search_paths())

    def _search_paths(self) -> dict[str, str]:
        """From the project's ansible.cfg, only where roles and collections are: that is content."""
        for folder in (self.path.absolute().parent, Path.cwd()):
            config = folder / "ansible.cfg"
            if not config.is_file():
                continue
            parser = configparser.ConfigParser(
                interpolation=None, strict=False, inline_comment_prefixes=";"
            )
            try:
                parser.read_string(read_text(config).unix_text, str(config))
            except configparser.Error as error:
                raise BadInput("play.bad_config", path=config) from error
            return {
                f"ANSIBLE_{key.upper()}": os.pathsep.join(
                    str(folder / Path(entry.strip()).expanduser())
                    for entry in value.split(os.pathsep)
                )
                for key in ("roles_path", "collections_path")
                if (value := parser.get("defaults", key, fallback=""))
            }
        return {}
