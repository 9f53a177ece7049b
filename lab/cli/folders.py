"""Commands that write a folder to start from: init and new."""

import shlex
from pathlib import Path

import click

from lab.base import i18n
from lab.base.assets import LAUNCHER, SHIPPED
from lab.base.files import read_tree, write_new
from lab.base.i18n import t
from lab.base.processes import scripts_folder
from lab.cli.base import Session, command
from lab.render.properties import some_of

TEMPLATES = SHIPPED / "demo/templates"


def write_folder(
    session: Session, folder: Path, contents: dict[str, bytes], next_step: str
) -> None:
    written, kept = write_new(folder, contents)
    session.document |= {"folder": str(folder), "written": written, "kept": kept}
    if written:
        tops = dict.fromkeys("".join(name.partition("/")[:2]) for name in written)
        session.show([t("scenario.written", folder=folder, names=", ".join(tops))])
    if kept:
        session.show([t("scenario.kept", names=some_of(kept, 6))])
    session.show([t("scenario.next", command=next_step)])


@command("init")
@click.argument("folder", metavar="DIR", type=Path)
def init_command(session: Session, folder: Path) -> str:
    contents = {
        f"demo/{name}": content
        for name, content in read_tree(SHIPPED / "demo").items()
        # Exercises stay behind: they come with their solutions.
        if not name.startswith(("templates/", "exercises/"))
    }
    # The launchers fall back on this installation, for a student who has no `lab` on PATH.
    installed = scripts_folder()
    for name, literal in ((LAUNCHER, shlex.quote(installed)), ("drift-report.py", repr(installed))):
        contents[name] = (TEMPLATES / name).read_bytes().replace(b'"@SCRIPTS@"', literal.encode())
    contents[".gitattributes"] = b"*.sh text eol=lf\n*.py text eol=lf\n"
    contents |= read_tree(TEMPLATES / f"homework-{i18n.language}")
    write_folder(session, folder, contents, f"cd {shlex.quote(str(folder))} && ./{LAUNCHER} drift")
    return "ok"


@command("new")
@click.argument("folder", metavar="DIR", type=Path)
def new_command(session: Session, folder: Path) -> str:
    from lab.scenario.model import schema_text

    contents = read_tree(TEMPLATES / "scenario") | {"scenario.schema.json": schema_text().encode()}
    # With ./ a folder called like a built-in scenario is still read as a path.
    path = str(folder) if folder.is_absolute() else f"./{folder}"
    write_folder(session, folder, contents, f"lab run {shlex.quote(path)}")
    return "ok"
