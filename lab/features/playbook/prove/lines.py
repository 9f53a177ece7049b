"""Editing one value in a line of a config, as a colleague in a hurry would. Pure.

An edit is small and keeps the file valid: the playbook has to get as far as repairing it.
"""

import re

_OPPOSITES = {"yes": "no", "true": "false", "on": "off"}
_OPPOSITES |= {word: opposite for opposite, word in _OPPOSITES.items()}
_SWITCH = re.compile(rf"\b({'|'.join(_OPPOSITES)})\b(?=[\s;,\"']*$)", re.IGNORECASE)
_NUMBER = re.compile(r"(?<![\w$%#{-])\d{1,9}(?=[kKmMgGs]?\b)")
_ASSIGNMENT = re.compile(r"\s*((?:export\s+)?[\"']?[A-Za-z_][\w.-]*[\"']?)\s*(?:=|:\s)\s*(?=\S)")
_DIRECTIVE = re.compile(r"\s*([A-Za-z_][\w.-]*)\s+(?=(\d+[a-zA-Z]{0,2}|yes|no|on|off);?\s*$)", re.I)
# Saying one of these twice adds a value, and does not set it again.
_REPEATABLE = (
    *("listen", "server", "include", "allow", "deny", "save", "sleep", "exit", "address"),
    *("extension", "zend_extension", "environment", "execstartpre", "execstartpost", "after"),
    *("interface", "dhcp-host", "dhcp-option", "dhcp-range", "alias", "userparameter"),
)
_COMMENT = re.compile(r"\s*(#|;|//|<!--|<\?xml|<!DOCTYPE)")


def key_of(line: str) -> str | None:
    """The setting that the line sets, if it plainly sets one."""
    found = _ASSIGNMENT.match(line) or _DIRECTIVE.match(line)
    if not found or found[1].lower() in _REPEATABLE:
        return None
    name = re.escape(found[1].split()[-1])
    is_added_to = re.search(rf"\$\{{?{name}\b", line)  # As in PATH=$PATH:/opt/bin.
    return None if is_added_to else found[1]


def harmless_edit(line: str) -> str | None:
    """The line with a switch flipped, or its last number one higher."""
    if _COMMENT.match(line):
        return None
    key = _ASSIGNMENT.match(line) or _DIRECTIVE.match(line)
    start = key.end() if key else 0
    if key and (switch := _SWITCH.search(line, start)):
        opposite = _OPPOSITES[switch[0].lower()]
        return _with(line, switch, opposite.title() if switch[0].istitle() else opposite)
    numbers = list(_NUMBER.finditer(line, start))
    if not numbers:
        return None
    last = numbers[-1]
    return _with(line, last, str(int(last[0]) + 1).zfill(len(last[0])))


def any_edit(line: str) -> str | None:
    """Failing a harmless one, a setting's last word gets one more letter."""
    if edited := harmless_edit(line):
        return edited
    key = _ASSIGNMENT.match(line)
    words = list(re.compile(r"\w+").finditer(line, key.end())) if key else []
    return _with(line, words[-1], f"{words[-1][0]}x") if words else None


def _with(line: str, found: re.Match[str], text: str) -> str:
    return line[: found.start()] + text + line[found.end() :]
