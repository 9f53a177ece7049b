"""Where the lesson's files are: shipped with the package, or edited in a lesson folder."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries demo/, stand/ and the Dockerfile in lab/data; a checkout has them at its top.
SHIPPED = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
LAUNCHER = "lab-cm-concepts.sh"


def _is_lesson_folder(folder: Path) -> bool:
    return (folder / LAUNCHER).is_file() and (folder / "demo").is_dir()


def lesson_root(scenario: Path) -> Path | None:
    """The shipped files, or the lesson folder, that this scenario's folder belongs to."""
    demo = scenario.parent.parent
    root = demo.parent
    return root if demo == root / "demo" and (root == SHIPPED or _is_lesson_folder(root)) else None


def lesson_folder(here: Path | None = None) -> Path | None:
    """The folder written by `lab init` that holds `here`, or else the user, at any depth."""
    here = here or Path.cwd()
    for folder in (here, *here.parents):
        launcher = folder / LAUNCHER
        # Above us may be a shared folder such as /tmp, where anyone could plant scenarios.
        if _is_lesson_folder(folder):
            return (
                folder if folder == here or launcher.stat().st_uid == here.stat().st_uid else None
            )
    return None


def demo_folders(lesson: Path | None) -> list[Path]:
    """Best first. The shipped one backs up a lesson folder made before a file was added."""
    return [lesson / "demo", SHIPPED / "demo"] if lesson else [SHIPPED / "demo"]
