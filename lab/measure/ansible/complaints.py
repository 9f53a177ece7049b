"""What Ansible says outside any task, and the causes that show in it. Pure."""

import re
import shlex
from collections.abc import Iterable, Sequence

from lab.base.terminal import without_colour
from lab.measure.ansible.events import Event

VAULT_WORDS = (
    r"(?i)no vault secrets|Decryption failed|undecryptable|Invalid vault password"
    r"|vault password (file|script|client|is required|must be)"
)
INVENTORY_WORDS = r"[Ff]ailed to parse inventory|Unable to parse .* as an inventory"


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


def inventory_command(start: str, inventories: Sequence[str]) -> str:
    return " -i ".join([start, *map(shlex.quote, inventories)])


def locate_inventory(complaint: str, inventories: Sequence[str], tool: str) -> dict[str, str]:
    """The fields of audit.bad_inventory. Ansible's own words may quote a password."""
    command = inventory_command(f"{tool} --list", inventories)
    return {"path": origin(complaint) or ", ".join(inventories), "command": f"{command} >/dev/null"}
