"""Reading the errors that Ansible prints outside any task. Pure."""

import re
import shlex
from collections.abc import Iterable, Sequence

from lab.ansible.events import Event
from lab.core.terminal import without_colour

VAULT_WORDS = (
    r"(?i)no vault secrets|Decryption failed|undecryptable|Invalid vault password"
    r"|vault password (file|script|client|is required|must be)"
)
INVENTORY_WORDS = r"[Ff]ailed to parse inventory|Unable to parse .* as an inventory"


def text_outside_tasks(events: Iterable[Event]) -> str:
    lines = []
    for event in events:
        if not event["event"].startswith(("runner", "playbook")):
            lines.append(event.get("stdout", ""))
    return without_colour("\n".join(lines))


def extract_errors(text: str) -> str:
    """The text from its first error on. Without an error, all of it."""
    start = re.search(r"^(\[ERROR\]|ERROR|.*: error: )", text, re.MULTILINE)
    return text[start.start() if start else 0 :].strip()


def origin(error: str) -> str:
    """The file and line that Ansible points at, if it does."""
    place = re.search(r"^Origin: (.+?:\d+)", error, re.MULTILINE)
    return place[1] if place else ""


def without_excerpts(error: str) -> str:
    """Without the lines of the user's files that Ansible quotes, which may say anything."""
    return re.sub(r"(?m)^ *(\d+ .*|\^ column \d+)\n?", "", error)


def reasons(error: str) -> str:
    """Ansible's own words, as one line."""
    return " ".join(without_excerpts(error).split())


def inventory_command(start: str, inventories: Sequence[str]) -> str:
    return " -i ".join([start, *map(shlex.quote, inventories)])


def locate_inventory(error: str, inventories: Sequence[str], tool: str) -> dict[str, str]:
    """The fields of audit.bad_inventory. Ansible's own words may quote a password."""
    command = inventory_command(f"{tool} --list", inventories)
    return {"path": origin(error) or ", ".join(inventories), "command": f"{command} >/dev/null"}
