"""What Ansible says outside any task, and the causes that show in it. Pure."""

import re
import shlex
from collections.abc import Iterable, Sequence

from lab.base.errors import BadInput
from lab.base.terminal import without_colour
from lab.measure.ansible.events import Event

_VAULT = re.compile(
    r"no vault secrets|Decryption failed|undecryptable|Invalid vault password"
    r"|vault password (file|script|client|is required|must be)",
    re.IGNORECASE,
)
_INVENTORY = re.compile(r"[Ff]ailed to parse inventory|Unable to parse .* as an inventory")


def loose_text(events: Iterable[Event]) -> str:
    loose = (each for each in events if not each["event"].startswith(("runner", "playbook")))
    return without_colour("\n".join(each.get("stdout", "") for each in loose))


def from_the_error(text: str) -> str:
    """Its errors, or else its warnings."""
    start = re.search(r"^(\[ERROR\]|ERROR|.*: error: )", text, re.MULTILINE)
    return text[start.start() if start else 0 :].strip()


def origin(complaint: str) -> str:
    """The file and line that Ansible points at, if it does."""
    place = re.search(r"^Origin: (.+?:\d+)", complaint, re.MULTILINE)
    return place[1] if place else ""


def reasons(complaint: str) -> str:
    """As one line, without the user's lines that Ansible quotes, which may say anything."""
    own = [line for line in complaint.splitlines() if not re.match(r"\s*\d+ ", line)]
    return " ".join(" ".join(own).split())


def lacks_vault_password(complaint: str) -> bool:
    return bool(_VAULT.search(reasons(complaint)))


def is_about_inventory(complaint: str) -> bool:
    return bool(_INVENTORY.search(reasons(complaint)))


def inventory_command(start: str, inventories: Sequence[str]) -> str:
    return " -i ".join([start, *map(shlex.quote, inventories)])


def bad_inventory(complaint: str, inventories: Sequence[str], tool: str) -> BadInput:
    """Without Ansible's words: they quote the inventory's lines, which may hold a password."""
    command = inventory_command(f"{tool} --list", inventories)
    where = origin(complaint) or ", ".join(inventories)
    return BadInput("audit.bad_inventory", path=where, command=f"{command} >/dev/null")
