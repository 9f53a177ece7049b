"""Finding and loading scenarios: built-in ones, an instructor's own and exercises alike."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from lab.base import assets
from lab.base.errors import BadInput, BadLine
from lab.base.suggest import nearest
from lab.measure.probes import definition as probe_files
from lab.measure.probes.definition import Probe, Probes
from lab.scenario import document, references
from lab.scenario.model import STARTER, Definition, Step, json_schema

FILE_NAME = "scenario.yml"
# pydantic's error types, by the key of our own wording.
_WORDING = {
    "missing": ("missing",),
    "need_mapping": ("dict_type", "model_type"),
    "need_list": ("list_type",),
    "need_text": ("string_type",),
    "need_number": ("int_parsing", "int_type", "float_parsing", "float_type", "finite_number"),
    "need_flag": ("bool_parsing", "bool_type"),
    "need_something": ("too_short", "string_too_short"),
    "bad_format": ("literal_error",),
}


@dataclass(frozen=True)
class Scenario:
    folder: Path
    definition: Definition
    probes: dict[str, Probes]  # By step id.
    # When an exercise is graded: the student's folder, which stands in for starter/.
    answer: Path | None = None

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def home(self) -> Path:
        """Where its commands run. Above demo/ for the lesson's own, as the lesson prints them."""
        if self.answer:
            return self.answer
        in_demo = self.folder.parent.parent.name == "demo"
        return self.folder.parents[2] if in_demo else self.folder

    def file(self, name: str) -> Path:
        first, _, rest = name.partition("/")
        if self.answer and first == STARTER:
            return self.answer / rest
        return Path(os.path.normpath(self.folder / name))


def built_in(kind: str) -> dict[str, Path]:
    """Folders by name, of the kind "scenarios" or "exercises". A lesson folder's own win."""
    return {
        path.parent.name: path.parent
        for demo in reversed(assets.demo_folders())
        for path in sorted((demo / kind).glob(f"*/{FILE_NAME}"))
    }


def listed(kind: str) -> list[Scenario]:
    return sorted(map(load, built_in(kind).values()), key=lambda each: each.definition.order)


def find(name: str, kind: str = "scenarios", beside: Path = Path()) -> Scenario:
    """A built-in name, or else a path to a scenario's folder or file."""
    known = built_in(kind)
    if name in known:
        return load(known[name])
    if os.path.exists(beside / name):  # noqa: PTH110 (Path.exists raises on a very long name)
        return load(beside / name)
    raise BadInput(f"scenario.unknown_{kind}", name=name, nearest=nearest(name, known))


def load(path: Path) -> Scenario:
    source = document.read(path / FILE_NAME if path.is_dir() else path)
    folder = source.path.resolve().parent
    try:
        definition = Definition.model_validate(source.data, context=folder)
    except ValidationError as error:
        # A mistyped key also makes the right one missing; the typo is the cause.
        first = min(
            error.errors(),
            key=lambda each: (each["loc"] != ("format",), each["type"] != "extra_forbidden"),
        )
        raise _worded(source, dict(first)) from error
    probes = {step.id: _probes(step, folder) for step in definition.steps}
    references.check(source, definition, probes)
    return Scenario(folder, definition, probes)


def _probes(step: Step, folder: Path) -> Probes:
    if not step.probe:
        return {}
    probes = probe_files.from_file(folder / step.probe.file) if step.probe.file else {}
    for name, reading in step.probe.read.items():
        labels = reading.label.model_dump(exclude_defaults=True) if reading.label else {}
        probes[name] = Probe(reading.command.strip(), labels)
    probe_files.require_within_limits(probes)
    return probes


def _worded(source: document.Document, error: dict[str, Any]) -> BadLine:
    location = error["loc"]
    name = next((part for part in reversed(location) if isinstance(part, str)), FILE_NAME)
    if error["type"] == "lab":
        return source.error(location, error["ctx"]["key"], name=name, value=error["input"])
    if error["type"] == "extra_forbidden":
        schema = json_schema()
        keys = {key for each in (schema, *schema["$defs"].values()) for key in each["properties"]}
        return source.error(
            location, "unknown_key", name=name, nearest=nearest(name, keys - {name})
        )
    key = next((key for key, types in _WORDING.items() if error["type"] in types), "out_of_range")
    limit = next(iter(error.get("ctx", {}).values()), "")
    return source.error(
        location, key, name=name, limit=error.get("ctx", {}).get("max_length", limit)
    )
