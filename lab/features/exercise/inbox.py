"""Who sent what: the students in a folder or a zip, also as Moodle and Canvas export them."""

import functools
import itertools
import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from lab.base.errors import BadInput
from lab.features.exercise import archives
from lab.features.exercise.archives import Member

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)")
_CANVAS = re.compile(r"(?P<name>.+?)(_LATE|_late)?_(?P<id>\d+)_\d+_(?P<file>.+)")
_ARCHIVES = (".zip", ".rar", ".7z", ".tar.gz", ".tgz", ".tar")
_PLAYBOOKS = (".yml", ".yaml")


@dataclass(frozen=True)
class _Entry:
    """A file or a folder at the top of the inbox."""

    name: str
    is_folder: bool
    list_members: Callable[[], Iterable[Member]]


@dataclass
class Student:
    name: str
    source: str
    id: str = ""  # On the course's site.
    entries: list[_Entry] = field(default_factory=list)

    def members(self) -> Iterator[Member]:
        for entry in self.entries:
            for member in entry.list_members():
                yield member if entry.is_folder else replace(member, name=entry.name)


def find_students(inbox: Path, main_file: str) -> tuple[list[Student], list[str]]:
    """Also returns the names of the files that are nobody's answer."""
    if not inbox.exists():
        raise BadInput("files.missing", path=inbox)
    students: dict[tuple[str, str], Student] = {}
    others = []
    for entry in _list_folder(inbox) if inbox.is_dir() else _list_zip(inbox):
        if archives.is_clutter(entry.name) or re.match(r"\.[^.]", entry.name):
            continue
        name, number, file_name = _parse(entry, main_file)
        if not name:
            others.append(entry.name)
            continue
        student = students.setdefault((name, number), Student(name, entry.name, number))
        student.entries.append(replace(entry, name=file_name))
    if not students:
        raise BadInput("exercise.empty_inbox", path=inbox)
    namesakes = Counter(name for name, _ in students)
    for student in students.values():
        if namesakes[student.name] > 1 and student.id:
            student.name += f" ({student.id})"
    return sorted(students.values(), key=lambda each: each.name.casefold()), others


def _parse(entry: _Entry, main_file: str) -> tuple[str, str, str]:
    """The student's name and id, and what the file was called when they sent it."""
    match = _MOODLE.fullmatch(entry.name)
    if match := match or (None if entry.is_folder else _CANVAS.fullmatch(entry.name)):
        return match["name"], match["id"], match["file"]
    if entry.is_folder:
        return entry.name or "/", "", ""
    for ending in (*_ARCHIVES, *_PLAYBOOKS):
        if entry.name.lower().endswith(ending):
            return entry.name[: -len(ending)], "", main_file if ending in _PLAYBOOKS else entry.name
    return "", "", ""


def _list_folder(inbox: Path) -> Iterator[_Entry]:
    for path in sorted(inbox.iterdir()):
        name = archives.readable_name(bytes(Path(path.name)))
        if path.is_dir() and not path.is_symlink():
            yield _Entry(name, True, functools.partial(archives.list_path, path))
        else:
            is_link = path.is_symlink() or not path.is_file()
            member = Member(name, path.lstat().st_size, path.read_bytes, is_link)
            yield _Entry(name, path.is_dir(), functools.partial(list, [member]))


def _list_zip(inbox: Path) -> Iterator[_Entry]:
    members = [
        each for each in archives.list_zip(inbox, str(inbox)) if not archives.is_clutter(each.name)
    ]
    if _is_one_wrapping_folder(members):
        members = [_without_top(each) for each in members]
    members.sort(key=lambda each: each.name.split("/"))
    for top, group in itertools.groupby(members, lambda each: each.name.partition("/")[:2]):
        inside = [_without_top(each) if top[1] else each for each in group]
        yield _Entry(top[0], bool(top[1]), functools.partial(list, inside))


def _is_one_wrapping_folder(members: list[Member]) -> bool:
    """As when the inbox itself was zipped. The only student's folder has their own playbook."""
    parts = [each.name.split("/") for each in members]
    if len({each[0] for each in parts}) != 1 or min(map(len, parts)) < 2:
        return False
    playbook_names = []
    for each in parts:
        if len(each) == 2 and each[1].endswith(_PLAYBOOKS):
            playbook_names.append(posixpath.splitext(each[1])[0])
    is_students = _MOODLE.fullmatch(parts[0][0]) or "site" in playbook_names
    return len({each[1] for each in parts}) > 1 and not is_students


def _without_top(member: Member) -> Member:
    return replace(member, name=member.name.partition("/")[2])
