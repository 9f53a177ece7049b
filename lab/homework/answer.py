"""From the files that a student sent to the answer that they meant. It is never guessed."""

import posixpath
import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from lab.core import i18n
from lab.core.errors import BadInput
from lab.core.i18n import some_of, t
from lab.homework import archives, exercise
from lab.homework.archives import BadZip, Files, clean
from lab.homework.progress import PACKED_FOLDER, PROGRESS_FILE, TASK_FILE
from lab.scenario.load import Scenario

MOST_NESTED_ZIPS = 3
# What a browser or a file manager adds to the name of a second copy.
COPY = r" ?\(\d{1,2}\)|(?: [-—])? (?:copy|копия)(?: \(?\d\)?)?"
_ARCHIVE = re.compile(r"\.(zip|rar|7z|tar|tgz|gz|xz)$", re.IGNORECASE)
_YAML = re.compile(r"\.ya?ml(\.txt)?$", re.IGNORECASE)
_DOCUMENT = re.compile(r"(^README(\.md)?|\.(pdf|docx?|odt))$", re.IGNORECASE)
_IMPORT = re.compile(r"^[^#\n]*?import_playbook\s*:\s*[\"']?((?:\{\{.*?\}\}|[^\s\"'#}])+)", re.M)
# Roles and collections come with playbooks that only test them.
_NOT_ANSWERS = {"roles", "collections", "ansible_collections", "molecule", "tests"}
_BESIDE_A_PLAYBOOK = {"roles", "group_vars", "host_vars"}


class NoAnswer(BadInput):
    """The files can be read, and the answer is not among them."""


class TwoAnswers(BadInput):
    def __init__(self, names: Collection[str], wanted: str) -> None:
        super().__init__("exercise.two_answers", names=some_of(sorted(names)), name=wanted)


@dataclass(frozen=True)
class Answer:
    files: Files  # As a clean copy would be: at the top, under the right names, with LF.
    note: str = ""  # What its grader should know about how they were chosen.


def read(sent: Files, scenario: Scenario) -> Answer:
    wanted, main = exercise.wanted_names(scenario), exercise.main_file(scenario)
    files = {}
    for name, content in _unpack_zips(sent).items():
        if not {PROGRESS_FILE, PACKED_FOLDER, TASK_FILE} & set(name.split("/")):
            files[name] = clean(content)
    candidates = _find_candidates(files, scenario)
    if not candidates:
        if not wanted:
            return Answer(files)
        for name in filter(_ARCHIVE.search, files):
            if not any(other.startswith(f"{name[:-4]}/") for other in files):
                raise BadZip(name)
        raise NoAnswer("exercise.no_answer", name=main, files=some_of(list(files), 6) or "-")

    readings = {name: _read_around(name, candidates, files, main) for name in candidates}
    chosen = choose_among_equal(readings, main)
    answer = readings[chosen]
    for name in wanted[1:]:
        copies = [each for each in find_named(answer, name) if each.count("/") == name.count("/")]
        if copies:
            chosen_copy = choose_among_equal({each: {name: answer[each]} for each in copies}, name)
            answer[name] = answer.pop(chosen_copy)
    is_named = bool(find_named([chosen], main))
    return Answer(answer, "" if is_named else t("exercise.only_playbook", found=chosen, name=main))


def choose_among_equal(readings: dict[str, Files], wanted: str) -> str:
    """The name of the fullest. They may differ only in documents, which no playbook reads."""
    digests = set()
    for files in readings.values():
        kept = {name: files[name] for name in files if not _DOCUMENT.search(name)}
        digests.add(archives.digest(kept))
    if len(digests) > 1:
        raise TwoAnswers(readings, wanted)
    return max(sorted(readings, key=len), key=lambda name: len(readings[name]))


def find_named(names: Collection[str], wanted: str) -> list[str]:
    """The wanted file at any depth, also as a browser or a course's site renames it."""
    stem, extension = posixpath.splitext(wanted)
    ending = r"\.ya?ml" if extension in (".yml", ".yaml") else re.escape(extension)
    pattern = re.compile(rf"(.*/)?{re.escape(stem)}({COPY}|-\d+)?{ending}(\.txt)?", re.IGNORECASE)
    return list(filter(pattern.fullmatch, names))


def _find_candidates(files: Files, scenario: Scenario) -> list[str]:
    """The files that could be the exercise's main one."""
    main = exercise.main_file(scenario)
    named = find_named(files, main)
    depth = min((name.count("/") for name in named), default=0)
    topmost = [name for name in named if name.count("/") == depth]
    others = _find_playbooks(files) if exercise.asks_for_a_playbook(scenario) else named

    starter = exercise.read_starter(scenario)
    given = [name for name in [*starter, *exercise.wanted_names(scenario)] if name != main]
    with i18n.speaking("ru"):
        untouched = [*starter.values(), *exercise.translate(scenario, starter).values()]
    rivals = []
    for name in others:
        is_given = files[name] in untouched or any(
            f"/{name}".endswith(f"/{each}") for each in given
        )
        if not (name in topmost or is_given or _NOT_ANSWERS & set(name.split("/"))):
            rivals.append(name)
    return topmost + rivals


def _find_playbooks(files: Files) -> list[str]:
    """Those that no other imports."""
    playbooks, imports = [], []
    for name in filter(_YAML.search, files):
        text = files[name].decode(errors="replace")
        if is_playbook(text):
            playbooks.append(name)
            for path in _IMPORT.findall(text):
                glob = re.sub(r"\{\{.*?\}\}", "*", re.sub(r"\{\{ *playbook_dir *\}\}", ".", path))
                imports.append((name, posixpath.normpath(posixpath.join(name, "..", glob))))
    imported = set()
    for importer, glob in imports:
        for name in playbooks:
            if name != importer and (name == glob or fnmatchcase(name, glob)):
                imported.add(name)
    return [name for name in playbooks if name not in imported]


def is_playbook(text: str) -> bool:
    """By its look, so that one with a mistake in its YAML counts too."""
    code = re.sub(r"(?m)^[ \t]*(#.*|---.*|%.*)?\n", "", text)
    first_item = re.match(r" *-[ \t]+| *-\n( +)", code)
    if not first_item:
        return False
    column = len(first_item[1] or first_item[0])
    key = r"""["']?(hosts|(ansible\.builtin\.)?import_playbook)["']?\s*:"""
    return bool(re.search(rf"(?m)^([ -]{{{column}}}|-?\t)(\{{([^{{\n]*, *)?)?{key}", code))


def _read_around(chosen: str, candidates: list[str], files: Files, main: str) -> Files:
    """The answer if that candidate is its main file: its folder, without the other candidates."""

    def top_of(name: str) -> str:
        return "".join(f"{part}/" for part in name.split("/")[: -len(main.split("/"))])

    top = top_of(chosen)
    deeper = tuple(each for each in map(top_of, candidates) if len(each) > len(top))
    answer = {main: files[chosen]}
    for name, content in files.items():
        if name.startswith(top) and not (name in candidates or name.startswith(deeper)):
            answer.setdefault(name.removeprefix(top), content)
    return answer


def is_mentioned(name: str, files: Files) -> bool:
    """Whether a playbook, a task or a variable has that file's name."""
    word = posixpath.basename(name).encode()
    return any(word in files[other] for other in filter(_YAML.search, files) if other != name)


def _unpack_zips(files: Files) -> Files:
    """Apart from those that the playbook deploys. A zip may also hold only a role."""
    tried = set()
    for _ in range(MOST_NESTED_ZIPS):
        for name in [name for name in files if name.lower().endswith(".zip")]:
            is_data = "files" in name.split("/")[-2:-1] and any(map(_YAML.search, files))
            if not (name in tried or is_data or is_mentioned(name, files)):
                tried.add(name)
                files = _unpack_zip(name, files)
    return files


def _unpack_zip(name: str, files: Files) -> Files:
    try:
        members = archives.list_zip(files[name], name)
    except BadZip:  # It is named later, unless the answer lies beside it.
        return files
    tops = {each.name.partition("/")[0] for each in members if not archives.is_clutter(each.name)}
    has_yaml = any(_YAML.search(each.name) for each in members)
    has_playbook = any(map(_YAML.search, tops))
    stem = posixpath.basename(name)[:-4]
    is_a_part = not has_playbook and (tops == {stem} or tops & _BESIDE_A_PLAYBOOK)
    folder = name.removesuffix(posixpath.basename(name)) if is_a_part else f"{name[:-4]}/"
    inside = [replace(each, name=folder + each.name) for each in members]
    beside = {other: files[other] for other in files if other != name or not has_yaml}
    return archives.read_all(inside, beside)


@contextmanager
def written(files: Files) -> Iterator[Path]:
    """A temporary folder. Only scripts are executable in it, whatever the modes were."""
    with tempfile.TemporaryDirectory(prefix="cm-lab-") as scratch:
        folder = Path(scratch).resolve() / "answer"
        folder.mkdir()
        rewrite(folder, files)
        yield folder


def rewrite(folder: Path, files: Files) -> None:
    """Make a folder of the lab's own hold these files. Those that it has stay untouched."""
    for path in sorted(folder.rglob("*"), reverse=True):
        name = path.relative_to(folder).as_posix()
        if path.is_dir() and not any(path.iterdir()):
            path.rmdir()
        elif path.is_file() and path.read_bytes() != files.get(name):
            path.unlink()
    for name, content in files.items():
        try:
            if not (folder / name).is_file():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
        except (FileExistsError, NotADirectoryError, IsADirectoryError) as error:
            raise BadInput("exercise.escapes", name=name) from error
        (folder / name).chmod(0o755 if content.startswith(b"#!") else 0o644)
