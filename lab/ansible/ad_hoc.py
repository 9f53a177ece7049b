"""A file of `ansible` commands, one to a line."""

import re
import shlex
from pathlib import Path

from lab.core.errors import BadLine
from lab.core.files import read_text, refuse_lookalikes

MOST_COMMANDS = 30


def read(path: Path) -> dict[str, list[str]]:
    """Each command's arguments, by its file and line. No shell ever sees them."""
    commands, pending = {}, ""
    for number, line in enumerate([*read_text(path).unix_text.split("\n"), ""], 1):
        refuse_lookalikes(path, number, line)
        if line.lstrip().startswith("#"):
            continue
        if line.endswith("\\"):
            pending += line[:-1]
            continue
        try:
            words = shlex.split(re.sub(r"^\s*lab exec ", "", pending + line), comments=True)
        except ValueError as error:
            raise BadLine(path, number, "play.open_quote") from error
        if words and words[0] != "ansible":
            raise BadLine(path, number, "play.not_ad_hoc", word=words[0])
        if words:
            commands[f"{path}:{number}"] = words[1:]
        if len(commands) > MOST_COMMANDS:
            raise BadLine(path, number, "play.too_many_commands", most=MOST_COMMANDS)
        pending = ""
    return commands
