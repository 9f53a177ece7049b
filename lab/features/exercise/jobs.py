"""Grading many answers side by side, each in its own process and stand, and never twice."""

import contextlib
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from lab import __version__
from lab.base import i18n, interrupt
from lab.base.deadlines import stretched
from lab.base.errors import BadInput, CannotMeasure
from lab.base.files import read_tree
from lab.base.saved import read_saved, write_saved
from lab.features.exercise import answers, archives, grader
from lab.features.exercise.archives import Files
from lab.features.exercise.folder import TASK_FILE, public_files
from lab.features.exercise.grading import Settings
from lab.features.exercise.outcome import Outcome
from lab.features.session import Session
from lab.scenario.load import Scenario
from lab.scenario.places import STARTER
from lab.stand import cleanup, engine, image
from lab.stand.folder import scratch, temporary_name

CLEAN_UP_SECONDS = 60
MOST_SECONDS = 6 * 3600  # Only for a process that has lost its own deadlines.


def default_jobs() -> int:
    """One more than the cores, since a stand also waits. Memory limits it on a large machine."""
    return min((os.cpu_count() or 1) + 1, 6)


@dataclass
class Pool:
    session: Session
    scenario: Scenario
    store: Path | None  # The folder of outcomes, by the content of exercise and answer.
    settings: Settings = field(default_factory=Settings)

    def __post_init__(self) -> None:
        public = {name: answers.clean(data) for name, data in public_files(self.scenario).items()}
        self._exercise = f"{__version__}-{archives.digest(public)[:12]}"
        self._running: dict[str, subprocess.Popen[str]] = {}
        self._starting = threading.Lock()

    def key(self, files: Files) -> str:
        return archives.digest({name: files[name] for name in files.keys() - {TASK_FILE}})

    def recall(self, key: str) -> Outcome | None:
        if not self.store:
            return None
        try:
            outcome = read_saved(self.store / f"{self._exercise}-{key}.json", Outcome, "")
        except BadInput:  # Missing or damaged, so it is graded anew.
            return None
        # One that ran out of time may do better with another limit.
        return outcome if outcome.timeout in (None, self.settings.timeout or 0) else None

    def remember(self, files: Files, outcome: Outcome) -> None:
        if self.store:
            self.store.mkdir(parents=True, exist_ok=True)
            path = self.store / f"{self._exercise}-{self.key(files)}.json"
            write_saved(path, outcome.model_dump())

    def build_images(self) -> None:
        """Once, before several processes would each do it."""
        api, addition = engine.connect(), self.scenario.definition.image
        with scratch(self.session.stand) as folder:
            image.ensure(api, folder.path, self.scenario.folder / addition if addition else None)
            if self.settings.is_isolated:
                image.ensure_controller(api, folder.path)

    def grade_starter(self) -> Outcome:
        """A built-in exercise gives no points for what its starter meets, and is tested for it."""
        if grader.is_built_in(self.scenario):
            return Outcome()
        files = read_tree(self.scenario.folder / STARTER)
        with self.supervised():
            return self.recall(self.key(files)) or self.grade(files)

    def grade(self, files: Files, last_step: str | None = None) -> Outcome:
        stand = temporary_name(self.session.stand)
        settings = vars(replace(self.settings, last_step=last_step))
        with answers.written(files) as folder:
            paths = [str(self.scenario.folder), str(folder)]
            request = json.dumps([*paths, stand, i18n.language, settings])
            with self._starting:
                process = self._running[stand] = subprocess.Popen(
                    [sys.executable, "-P", "-m", "lab.features.exercise.worker", request],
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
        outcome = Outcome.model_validate_json(output)
        self.remember(files, outcome)
        return outcome

    @contextlib.contextmanager
    def supervised(self) -> Iterator[None]:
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
