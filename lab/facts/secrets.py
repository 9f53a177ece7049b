"""What must not be shown: values that are secret, and files that hold some."""

import re
from dataclasses import dataclass, field

import yaml

MASK = "***"
# A shorter value turns up in any text by chance.
SHORTEST = 4
_PASSWORD_FILES = ("/etc/shadow", "/etc/gshadow")
_SECRET_NAME = r"[\w.-]*(?:pass|pwd|secret|token|key|credential|auth|vault|private)[\w.-]*"
_ASSIGNMENT = re.compile(
    rf"""{_SECRET_NAME}["']?\s*(?:=|:\s*)(?:"((?:\\.|[^"])+)"|'([^']+)'|([^\s"']+))"""
    r"|://[^/:@\s]*:([^@\s]+)@",
    re.IGNORECASE,
)


@dataclass
class Secrets:
    values: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)

    def add_value(self, value: str) -> None:
        """Line by line, since a diff shows no more than that together."""
        for line in value.splitlines():
            if len(line.strip()) >= SHORTEST:
                self.values.add(line.strip())

    def add_vault(self, plaintext: str) -> None:
        """A file of variables, whose values are the secrets, or else one secret as it stands."""
        try:
            variables = yaml.load(plaintext, yaml.BaseLoader)
        except yaml.YAMLError:
            variables = None
        if not isinstance(variables, dict):
            self.add_value(plaintext)
        waiting = [variables]
        while waiting:
            value = waiting.pop()
            if isinstance(value, dict | list):
                waiting += value.values() if isinstance(value, dict) else value
            elif isinstance(value, str) and value.lower() not in ("true", "false"):
                self.add_value(value)

    def covers(self, path: str, *texts: str) -> bool:
        if path in self.paths or path.startswith(_PASSWORD_FILES):
            return True
        return any(value in text for text in texts for value in self.values)

    def mask(self, text: str) -> str:
        for value in sorted(self.values, key=len, reverse=True):
            text = text.replace(value, MASK)
        return text

    def mask_variables(self, text: str) -> str:
        """The text of an -e, without the values whose names look secret. Those are remembered."""

        def masked(found: re.Match[str]) -> str:
            group = found.lastindex or 0
            value = found[group]
            if text.lstrip().startswith("{"):  # What ends a value in JSON is no part of it.
                value = value.rstrip(",}]") if group == 3 else value
            self.add_value(value)
            start = found.start(group) - found.start()
            return found[0][:start] + MASK + found[0][start + len(value) :]

        return _ASSIGNMENT.sub(masked, text)
