"""JSON files that one run saves and a later one reads."""

import json
from pathlib import Path
from typing import TypeVar

from lab.core.errors import BadInput
from lab.core.files import MEBIBYTE, read_text, require_writable, write_atomically

SIZE_LIMIT = 256 * MEBIBYTE
Model = TypeVar("Model")


def require_saveable(path: Path, model: type[Model]) -> Model | None:
    """An earlier save of this kind may be replaced, and is returned. Any other file may not."""
    require_writable(path)
    if not (path.exists() and path.stat().st_size):
        return None
    try:
        return read_saved(path, model, made_by="--save")
    except BadInput as error:
        raise BadInput("files.save_over", path=path) from error


def write_saved(path: Path, document: object) -> None:
    write_atomically({path: f"{json.dumps(document, indent=2)}\n".encode()})


def read_saved(path: Path, model: type[Model], made_by: str) -> Model:
    from pydantic import TypeAdapter  # Slow to import, and most audits read no baseline.

    try:
        document = json.loads(read_text(path, SIZE_LIMIT).text)
        version = document.get("format") if isinstance(document, dict) else None
        if isinstance(version, int) and version > 1:
            raise BadInput("files.newer_format", path=path, version=version)
        return TypeAdapter(model).validate_python(document)
    except (ValueError, RecursionError) as error:
        raise BadInput("files.not_saved_by", path=path, command=made_by) from error
