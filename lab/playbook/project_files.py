"""The files that a playbook uses, found by the names in them, and whether one node will do."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from lab.core.files import MEBIBYTE
from lab.nodes import access
from lab.playbook.ansible_cfg import Settings

WORD = re.compile(r"[\w./+-]+")
MOST_FILES = 500
_TELLS_HOSTS_APART = re.compile(
    # It names a host, picks some, or treats one differently.
    r"node\d|host_?vars|\bgroups\b(?!\s*[:=])|play_(hosts|batch)|group_by|add_host"
    r"|\bhosts['\"]?\s*:(?! *['\"]?[\w-]+['\"]? *([#,}]|$))"
    r"|run_once|\bserial\b|delegate_to|local_action|\bconnection\s*:|\bfetch\b|\bslurp\b"
    # It reads what differs from node to node.
    r"|hostname|nodename|fqdn|ansible_(ssh_)?host\b|_ipv[46]|machine_id|ansible_eth|random"
    # It leads to files that their names do not find.
    r"|\b(src|file|include_\w+|import_\w+|with_file\w*)\s*[:=].*\{\{|include_role"
    r"|\}\}[\w.-]*\.(ya?ml|j2)|fileglob|first_found|\b(lookup|query|q)\("
    r"|\bcollections\s*:|(- |role: |name: |playbook: )['\"]?[a-z_]\w*\.\w+\.\w+['\"]? *([,}]|$)"
    r"|\broles\s*:\s*\[.*\.",
    re.MULTILINE | re.IGNORECASE,
)


def tell_hosts_apart(start: Sequence[Path], config: Settings, words: str = "") -> bool:
    """Whether blank nodes could come out unlike each other. In doubt, they could."""
    home = start[0].absolute().parent
    roles_path = config.sections.get("defaults", {}).get("roles_path", access.ROLES_PATH)
    role_folders = [home, *(Path(each).expanduser() for each in roles_path.split(os.pathsep))]
    top = Path() if start[0].is_dir() else home  # A role's variables are in the current folder.
    beside = [top / "group_vars", top / "host_vars"]
    files = follow([path.absolute() for path in [*start, *beside]], home, role_folders)
    for count, path in enumerate(files):
        text = f"{os.path.relpath(path, home)}\n{_read_code(path)}"
        if count == MOST_FILES or _TELLS_HOSTS_APART.search(text):
            return True
    return bool(_TELLS_HOSTS_APART.search(words))


def follow(
    start: Iterable[Path],
    home: Path,
    role_folders: Sequence[Path] = (),
    is_left_out: Callable[[Path], bool] = lambda _: False,
) -> Iterator[Path]:
    """These files, those in these folders, and all that any of them names."""
    waiting, seen = list(start), set()
    while waiting:
        path = Path(os.path.normpath(waiting.pop()))
        if path in seen or home.is_relative_to(path) or is_left_out(path):
            continue
        seen.add(path)
        if os.path.isdir(path) and os.access(path, os.R_OK):
            waiting += path.iterdir()
        elif os.path.isfile(path):
            yield path
            waiting += _find_named(path, home, role_folders)


def _read_code(path: Path) -> str:
    if path.stat().st_size > MEBIBYTE or not os.access(path, os.R_OK):
        return ""
    content = path.read_bytes().replace(b"\r", b"")
    return "" if b"\0" in content else re.sub(r"(?m)^\s*#.*", "", content.decode(errors="replace"))


def _find_named(path: Path, home: Path, role_folders: Sequence[Path]) -> list[Path]:
    places = {home, path.parent, *(path.parent / name for name in ("files", "templates", "vars"))}
    named: list[Path] = []
    for word in set(WORD.findall(_read_code(path))):
        name = word.lstrip("/")  # As after {{ playbook_dir }}.
        # A plain word may well be the name of a folder by chance.
        is_there = os.path.exists if "/" in name else os.path.isfile
        named += filter(is_there, [place / name for place in places])
        named += filter(os.path.isfile, [path.parent / f"{name}.py"])
        if name.strip("."):
            for folder in (path.parent / "roles", home / "roles"):
                named += filter(os.path.isdir, [folder / name])
            for role in [Path(word), *(folder / name for folder in role_folders)]:
                if role_folders and os.path.isdir(role / "tasks"):
                    named.append(role.absolute())
    return named
