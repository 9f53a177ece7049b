"""What must not be shown: values that are secret, and files that hold some."""

import contextlib
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

MASK = "***"
# A shorter value turns up in any text by chance.
SHORTEST = 4
# What Ansible puts in place of a secret.
REDACTED = "$REDACTED$"
_PASSWORD_FILES = ("/etc/shadow", "/etc/gshadow")
_SECRET_NAME = re.compile("pass|pwd|secret|token|key|credential|auth|vault|private", re.IGNORECASE)
_ASSIGNMENT = re.compile(r"""([\w.-]+)=(?:"((?:\\.|[^"])+)"|'([^']+)'|(\S+))""")
_IN_AN_ADDRESS = re.compile(r"(?<=://)([^/:@\s]*:)([^@\s]+)(?=@)")


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        for inner in value:
            yield from _leaves(inner)
    elif isinstance(value, str) and value.lower() not in ("true", "false"):
        yield value


def _variables(text: str) -> dict[str, object] | None:
    with contextlib.suppress(yaml.YAMLError):
        document = yaml.load(text, yaml.BaseLoader)
        return document if isinstance(document, dict) else None
    return None


@dataclass
class Secrets:
    values: set[str] = field(default_factory=set)
    paths: set[str] = field(default_factory=set)

    def add_value(self, value: str) -> None:
        """Line by line, since a diff shows no more than that together."""
        for line in value.splitlines():
            if len(line.strip()) >= SHORTEST:
                # Inside a list or a mapping it is printed as JSON.
                self.values |= {line.strip(), json.dumps(line.strip(), ensure_ascii=False)[1:-1]}

    def add_vault(self, plaintext: str) -> None:
        """A file of variables, whose values are the secrets, or else one secret as it stands."""
        for value in _leaves(_variables(plaintext) or plaintext):
            self.add_value(value)

    def add_notes(self, notes: Iterable[dict[str, Any]]) -> None:
        """Those that the lab's code inside Ansible has noted."""
        plaintexts = set()
        for note in notes:
            if "vault" in note:
                plaintexts.add(note["vault"])
            for value in note.get("known_secrets", []):
                self.add_value(value)
        for plaintext in plaintexts:
            self.add_vault(plaintext)

    def covers(self, path: str, *texts: str) -> bool:
        """Whether the file is secret, or one of its texts holds a secret."""
        if path in self.paths or path.startswith(_PASSWORD_FILES):
            return True
        text = "\n".join(texts)
        return any(value in text for value in self.values)

    def mask(self, text: str) -> str:
        for value in sorted(self.values, key=len, reverse=True):
            text = text.replace(value, MASK)
        return text

    def mask_variables(self, text: str) -> str:
        """The text of an -e, without the values whose names look secret. Those are remembered."""
        if not text.lstrip().startswith(("{", "[")):
            shown = _ASSIGNMENT.sub(self._mask_assignment, text)
        elif (variables := _variables(text)) is None:
            self.add_value(text)  # Ansible will quote it in its error.
            return MASK
        else:
            masked = self._mask_data(variables)
            shown = text if masked == variables else json.dumps(masked, ensure_ascii=False)
        for _, password in _IN_AN_ADDRESS.findall(shown):
            self.add_value(password)
        return _IN_AN_ADDRESS.sub(rf"\1{MASK}", shown)

    def add_variables(self, text: str) -> None:
        """The same for a file of them."""
        self._mask_data(_variables(text))

    def _mask_assignment(self, match: re.Match[str]) -> str:
        if not _SECRET_NAME.search(match[1]):
            return match[0]
        self.add_value(match[match.lastindex or 0])
        return f"{match[1]}={MASK}"

    def _mask_data(self, data: object) -> object:
        if isinstance(data, list):
            return [self._mask_data(each) for each in data]
        if not isinstance(data, dict):
            return data
        masked = {}
        for name, value in data.items():
            masked[name] = self._mask_data(value)
            if _SECRET_NAME.search(str(name)):
                masked[name] = MASK
                for secret in _leaves(value):
                    self.add_value(secret)
        return masked
