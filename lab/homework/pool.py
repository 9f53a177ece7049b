"""Grading many answers side by side, each in its own process and stand, and never twice."""

import contextlib
import functools
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import lab
from lab.core import i18n, interrupt, terminal, versions
from lab.core.assets import SHIPPED
from lab.core.deadlines import stretched
from lab.core.errors import BadInput, CannotMeasure, LabError
from lab.core.i18n import t
from lab.core.parallel import in_parallel
from lab.core.saved import read_saved, write_saved
from lab.core.session import Session
from lab.homework import answer, archives, exercise, used_files
from lab.homework.archives import Files
from lab.homework.points import Grade
from lab.nodes import cleanup, engine, image, systems
from lab.nodes.folder import scratch, temporary_name
from lab.scenario.load import Scenario
from lab.scenario.model import Definition

if TYPE_CHECKING:
    from docker import APIClient

CLEAN_UP_SECONDS = 60
MOST_SECONDS = 6 * 3600  # Only for a process that has lost its own deadlines.
MOST_JOBS = 8
# What a stand is likely to use, in megabytes. Its limits are higher.
_FOR_THE_ENGINE, _FOR_ANSIBLE, _FOR_A_NODE = 1024, 400, 256


@dataclass(frozen=True)
class Settings:
    is_isolated: bool = False
    timeout: int | None = None  # For each step that runs the answer.
    last_step: str | None = None
    stops_early: bool = False  # At the first unmet requirement, so the points are not counted.
    hides_values: bool = False  # Those of hidden steps, from the cause.
    skips_hidden: bool = False  # As the zip does.


@dataclass
class Job:
    """One answer to grade. It is read only then, since a class may not fit into memory."""

    name: str
    read: Callable[[], Files]
    settings: Settings
    grade: Grade | None = None
    error: LabError | None = None
    files_digest: str = ""  # Of what was graded, which the student may have replaced since.
    on_done: Callable[["Job"], None] = lambda _: None


def count_jobs(definition: Definition, cores: int, megabytes: int) -> int:
    """One more than the engine's cores, since a stand also waits, if its memory allows."""
    need = _FOR_ANSIBLE + _FOR_A_NODE * definition.most_nodes
    need += max(sum(step.fresh.memory.values()) for step in definition.steps if step.fresh)
    return max(1, min(cores + 1, (megabytes - _FOR_THE_ENGINE) // need, MOST_JOBS))


def ensure_images(api: "APIClient", scratch_folder: Path, scenario: Scenario) -> set[str]:
    tags = set()
    for step in scenario.definition.steps:
        if step.fresh and (step.fresh.os or not step.fresh.keep):
            tags.add(image.ensure(api, scratch_folder, scenario.image, step.fresh.system))
    return tags


@functools.cache
def _digest_of_the_lab() -> str:
    """Installations from git differ also where their version is the same."""
    package, files = Path(lab.__file__).parent, {}
    for pattern in ("*.py", "*.sh", "*.toml", "*.Dockerfile"):
        for path in package.rglob(pattern):
            if not path.is_relative_to(package / "data"):
                files[str(path.relative_to(package))] = path.read_bytes()
    return archives.digest(files | exercise.read_folder(SHIPPED / "stand"))


class Store:
    """A folder of grades, each named after all that it depends on."""

    def __init__(self, folder: Path, scenario: Scenario, settings: Settings) -> None:
        self.folder = folder
        self.timeout = settings.timeout or 0
        inputs = {
            "lab": f"{_digest_of_the_lab()} {settings.is_isolated}".encode(),
            "runs on": f"{systems.chosen().name} {versions.package('ansible-core')}".encode(),
            "scenario": scenario.definition.model_dump_json().encode(),
            "starter": archives.digest(exercise.read_starter(scenario)).encode(),
        }
        for path, content in used_files.read(scenario).items():
            inputs[f"./{os.path.relpath(path, scenario.folder)}"] = content
        self._prefix = f"{lab.__version__}-{archives.digest(inputs)[:12]}"

    def _path(self, answer_digest: str) -> Path:
        return self.folder / f"{self._prefix}-{answer_digest}.json"

    def recall(self, answer_digest: str) -> Grade | None:
        try:
            grade = read_saved(self._path(answer_digest), Grade, "")
        except BadInput:  # Missing or damaged, so it is graded anew.
            return None
        # One that ran out of time may do better with another limit.
        return grade if grade.timeout in (None, self.timeout) else None

    def remember(self, answer_digest: str, grade: Grade) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        write_saved(self._path(answer_digest), grade.model_dump())

    def read_all(self) -> list[Grade]:
        """Also those of earlier versions of the exercise and the lab."""
        grades = []
        for path in self.folder.glob("*.json"):
            with contextlib.suppress(BadInput):
                grades.append(read_saved(path, Grade, ""))
        return grades


@dataclass
class Pool:
    session: Session
    scenario: Scenario
    size: int | None = None  # By default, what the engine has room for.
    _running: dict[str, subprocess.Popen[str]] = field(default_factory=dict)
    _starting: threading.Lock = field(default_factory=threading.Lock)

    def grade_all(self, jobs: Sequence[Job], title: str) -> None:
        """Each job ends with a grade or an error."""
        api = engine.connect()
        with scratch(self.session.stand) as folder:  # Once, before several processes each would.
            ensure_images(api, folder.path, self.scenario)
            if any(job.settings.is_isolated for job in jobs):
                image.ensure_sandbox(api, folder.path)
        size = self.size or count_jobs(self.scenario.definition, *engine.read_capacity(api))
        late: list[Job] = []

        with self._supervised(), terminal.progress_bar(title, len(jobs)) as advance:

            def attempt(job: Job, is_last: bool = False) -> None:
                try:
                    files = job.read()
                    grade, job.files_digest = (
                        self._grade(files, job.settings),
                        archives.digest(files),
                    )
                except Exception as error:  # Nothing in one answer may end the class.
                    if interrupt.requested:  # It was ended, and has not failed.
                        return
                    job.error = as_lab_error(error)
                else:
                    is_shared = min(size, len(jobs)) > 1 and not job.settings.last_step
                    if not is_last and self._may_be_only_late(grade, is_shared):
                        late.append(job)
                        return
                    job.grade = grade
                job.on_done(job)
                advance(job.name)

            in_parallel(attempt, jobs, workers=size)
            # A missed deadline counts against an answer only if it repeats with nothing beside it.
            in_parallel(functools.partial(attempt, is_last=True), late, workers=1)

    def _may_be_only_late(self, grade: Grade, is_shared: bool) -> bool:
        if is_shared:
            for step in self.scenario.definition.graded_steps:
                if step.probe and step.probe.wait and grade.state(step.id) == "unmet":
                    return True
        return grade.timeout is not None

    def _grade(self, files: Files, settings: Settings) -> Grade:
        stand = temporary_name(self.session.stand)
        with answer.written(files) as folder:
            paths = [str(self.scenario.folder), str(folder)]
            request = json.dumps([*paths, stand, i18n.language, vars(settings)])
            with self._starting:
                process = self._running[stand] = subprocess.Popen(
                    [sys.executable, "-P", "-m", "lab.homework.worker", request],
                    env=os.environ | {"PYTHONUTF8": "1"},
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    encoding="utf-8",
                    errors="replace",
                    start_new_session=True,  # Ctrl-C is handled here, for all of them.
                )
            output, errors = process.communicate(timeout=stretched(MOST_SECONDS))
        if process.returncode:
            reason = output.strip() or "".join(errors.splitlines()[-1:]) or str(process.returncode)
            raise CannotMeasure("exercise.not_graded", reason=reason)
        del self._running[stand]
        return Grade.model_validate_json(output)

    @contextlib.contextmanager
    def _supervised(self) -> Iterator[None]:
        """On leaving it, also by Ctrl-C, no process and no stand of the pool is left."""
        interrupt.allow_for_clean_up(CLEAN_UP_SECONDS)
        try:
            yield
        finally:
            if interrupt.requested:
                self._starting.acquire(timeout=CLEAN_UP_SECONDS)  # For good: the threads go on.
            unfinished = dict(self._running)
            alive = [process for process in unfinished.values() if process.poll() is None]
            for process in alive:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
            time.sleep(1 if alive else 0)  # The engine may be finishing a request of theirs.
            for stand in unfinished:
                with contextlib.suppress(CannotMeasure):
                    cleanup.clean(stand, everything=False, images=False)
            self._running.clear()

    def grade_authors_own(self, store: Store, name: str, files: Files, settings: Settings) -> Grade:
        """The starter or the solution. Raises if it cannot be graded."""
        if stored := store.recall(archives.digest(files)):
            return stored
        job = Job(name, files.copy, settings)
        self.grade_all([job], t("exercise.trying_own", name=name))
        if not job.grade:
            raise CannotMeasure("exercise.own_not_graded", str(job.error), name=name)
        # A solution may have failed for a reason that passes.
        if not (name == exercise.SOLUTION and job.grade.causes):
            store.remember(job.files_digest, job.grade)
        return job.grade


def as_lab_error(error: Exception) -> LabError:
    if isinstance(error, LabError):
        return error
    return CannotMeasure("cli.bug", f"{type(error).__name__}: {error}")
