"""A collection or role that a project needs and this machine lacks, from Ansible's complaint."""

import importlib.util
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

import yaml

from lab.base.errors import CannotMeasure
from lab.stand.access import COLLECTIONS_PATH

_UNKNOWN_PLUGIN = re.compile(
    r"couldn't resolve module/action '(?P<modules>[\w.]+)'"
    r"|No filter named '(?P<filter>[\w.]+)'|No test named '(?P<test>[\w.]+)'"
    r"|lookup plugin '(?P<lookup>[\w.]+)' was not found"
)
_UNKNOWN_ROLE = re.compile(r"[Tt]he role '([^']+)' was not found")
_UNKNOWN_LIBRARY = re.compile(
    r"(?:install|import|requires?)\W[^\n]{0,60}?\b(passlib|jmespath|netaddr)\b"
)
_LISTS = ("requirements.yml", "roles/requirements.yml", "collections/requirements.yml")


def missing(
    complaint: str, folders: Sequence[Path], search_path: str | None
) -> CannotMeasure | None:
    """A name that is only mistyped is not missing: nothing could be installed to mend that."""
    complaint = " ".join(complaint.split())
    places = [*(search_path or COLLECTIONS_PATH).split(os.pathsep), *sys.path]
    places += [str(folder / "collections") for folder in folders]
    if found := _UNKNOWN_PLUGIN.search(complaint):
        kind = str(found.lastgroup)
        return _missing_collection(_redirected(kind, found[kind]), places)
    if found := _UNKNOWN_ROLE.search(complaint):
        return _missing_role(found[1], folders) or _missing_collection(found[1], places)
    # A library that a node lacks is the playbook's to install.
    if (found := _UNKNOWN_LIBRARY.search(complaint)) and "Python /usr/bin/" not in complaint:
        return CannotMeasure(
            "stand.needs_full", program=found[1], command=f"pipx inject cm-lab {found[1]}"
        )
    return None


def _redirected(kind: str, name: str) -> str:
    """Many short names, such as ufw, stand for a collection's module."""
    spec = importlib.util.find_spec("ansible")
    runtime = Path(str(spec and spec.origin)).parent / "config/ansible_builtin_runtime.yml"
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    routes = yaml.load(runtime.read_text("utf-8"), loader)["plugin_routing"].get(kind, {})
    short = re.sub(r"^ansible\.(builtin|legacy)\.", "", name)
    return str(routes.get(short, {}).get("redirect", name))


def _missing_collection(name: str, places: Sequence[str]) -> CannotMeasure | None:
    parts = name.split(".")
    collection = ".".join(parts[:2])
    # ansible.biultin.copy is a slip; the namespace has only these besides.
    known = ("posix", "utils", "netcommon", "windows", "mysql", "mariadb", "scm")
    if len(parts) < 3 or (parts[0] == "ansible" and parts[1] not in known) or parts[1] == "builtin":
        return None
    for place in places:
        if Path(place, "ansible_collections", *parts[:2]).expanduser().is_dir():
            return None
    command = f"lab exec ansible-galaxy collection install {collection}"
    return CannotMeasure("limit.collection", name=collection, command=command)


def _missing_role(name: str, folders: Sequence[Path]) -> CannotMeasure | None:
    for path in (folder / each for folder in folders for each in _LISTS):
        if path.is_file() and name.encode() in path.read_bytes():
            command = f"lab exec ansible-galaxy install -r {shlex.quote(os.path.relpath(path))}"
            return CannotMeasure("limit.role", name=name, command=command)
    if re.fullmatch(r"[\w-]+\.[\w-]+", name):  # As Galaxy names them.
        command = f"lab exec ansible-galaxy role install {name}"
        return CannotMeasure("limit.role", name=name, command=command)
    return None
