"""JSON files that one run saves and a later one reads."""

import json
from pathlib import Path
from typing import TypeVar

from lab.errors import BadInput
from lab.files import MEBIBYTE, read_text, write_atomically

Model = TypeVar("Model")


def write_saved(path: Path, document: object) -> None:
    write_atomically({path: f"{json.dumps(document, indent=2)}\n".encode()})


def read_saved(path: Path, model: type[Model], made_by: str) -> Model:
    from pydantic import TypeAdapter  # Slow to import, and most audits read no baseline.

    try:
        document = json.loads(read_text(path, 256 * MEBIBYTE).text)
        version = document.get("format") if isinstance(document, dict) else None
        if isinstance(version, int) and version > 1:
            raise BadInput("files.newer_format", path=path, version=version)
        return TypeAdapter(model).validate_python(document)
    except (ValueError, RecursionError) as error:
        raise BadInput("files.not_saved_by", path=path, command=made_by) from error
