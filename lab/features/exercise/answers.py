"""From the files that a student sent to the answer that they meant."""

import codecs
import posixpath
import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from lab.base.errors import BadInput
from lab.base.files import read_tree
from lab.base.i18n import some_of
from lab.features.exercise import archives
from lab.features.exercise.archives import Files, Member
from lab.features.exercise.folder import PACKED_FOLDER, PROGRESS_FILE
from lab.scenario.load import Scenario
from lab.scenario.places import STARTER

MOST_NESTED_ZIPS = 3
_OTHER_ARCHIVE = re.compile(r"\.(zip|rar|7z|tar|tgz|gz|xz)$", re.IGNORECASE)


class NoAnswer(BadInput):
    """The files can be read, and the answer is not among them."""


def wanted_names(scenario: Scenario) -> list[str]:
    """The answer's files that the exercise names, its main one first."""
    names = []
    for step in scenario.definition.steps:
        for name in step.action.files:
            if name.startswith(f"{STARTER}/"):
                names.append(name.removeprefix(f"{STARTER}/"))
    return list(dict.fromkeys(names))


def read(members: Iterable[Member], scenario: Scenario) -> Files:
    """As a clean copy would be: at the top, under the right names, with Unix line ends."""
    wanted = wanted_names(scenario)
    # An exercise that only runs commands names no file, so its starter's first one marks the top.
    main = next(iter(wanted or read_tree(scenario.folder / STARTER)), "")
    files = archives.read_all(members)
    for _ in range(MOST_NESTED_ZIPS):
        if not _find_candidates(files, main):
            files = _unpack_zips(files)
    candidates = _find_candidates(files, main)
    if wanted and not candidates:
        for name in filter(_OTHER_ARCHIVE.search, files):
            raise BadInput("exercise.bad_zip", name=name)
        raise NoAnswer("exercise.no_answer", name=main, files=some_of(list(files), 6) or "-")
    chosen = _choose(candidates, files, main) if candidates else main
    top = "/".join(chosen.split("/")[: -len(main.split("/"))])

    answer = {}
    for name, content in files.items():
        inside = name.removeprefix(f"{top}/") if top else name
        is_the_labs = inside == PROGRESS_FILE or inside.startswith(f"{PACKED_FOLDER}/")
        if (not top or inside != name) and not is_the_labs:
            answer[inside] = clean(content)
    for name in wanted:
        beside = []
        for each in _find_candidates(answer, name):
            if each.count("/") == name.count("/"):
                beside.append(each)
        if beside:
            answer[name] = answer.pop(_choose(beside, answer, name))
    return answer


def clean(content: bytes) -> bytes:
    is_binary = b"\0" in content
    return content if is_binary else content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")


def _find_candidates(files: Files, wanted: str) -> list[str]:
    """The topmost files that may be the wanted one, as a browser or a course's site renames it."""
    stem, extension = posixpath.splitext(wanted)
    ending = r"\.ya?ml" if extension in (".yml", ".yaml") else re.escape(extension)
    copy = r"( ?\(\d+\)|-\d+| [-—] (copy|копия))?"
    pattern = re.compile(rf"(.*/)?{re.escape(stem)}{copy}{ending}(\.txt)?", re.IGNORECASE)
    found = list(filter(pattern.fullmatch, files))
    depth = min((name.count("/") for name in found), default=0)
    return [name for name in found if name.count("/") == depth]


def _choose(candidates: list[str], files: Files, wanted: str) -> str:
    """Equal copies in one folder are one answer."""
    if len({(posixpath.dirname(name), clean(files[name])) for name in candidates}) > 1:
        raise BadInput("exercise.two_answers", names=some_of(candidates), name=wanted)
    return min(candidates, key=len)


def _unpack_zips(files: Files) -> Files:
    unpacked = {name: data for name, data in files.items() if not name.lower().endswith(".zip")}
    for name in files.keys() - unpacked.keys():
        members = archives.list_zip(files[name], name)
        inside = [replace(each, name=f"{name[:-4]}/{each.name}") for each in members]
        unpacked = archives.read_all(inside, beside=unpacked)
    return unpacked


@contextmanager
def written(files: Files) -> Iterator[Path]:
    """A temporary folder. Only scripts are executable in it, whatever the modes were."""
    with tempfile.TemporaryDirectory(prefix="cm-lab-") as scratch:
        folder = Path(scratch).resolve() / "answer"
        folder.mkdir()
        for name, content in files.items():
            try:
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
            except (FileExistsError, NotADirectoryError, IsADirectoryError) as error:
                raise BadInput("exercise.escapes", name=name) from error
            (folder / name).chmod(0o755 if content.startswith(b"#!") else 0o644)
        yield folder
