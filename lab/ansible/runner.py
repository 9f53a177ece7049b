"""One run of Ansible. The only module that imports ansible-runner."""

import json
import os
import re
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lab.ansible import console
from lab.ansible.events import RESULT_EVENTS, Event
from lab.core import processes, terminal
from lab.core.deadlines import stretched
from lab.core.errors import BadInput, CannotMeasure, TooSlow, Unattended
from lab.core.limits import PLAY_SECONDS
from lab.core.parallel import Watch
from lab.core.processes import OWNER_VARIABLE
from lab.core.secrets import MASK, Secrets

# A `pause` with no duration that has not returned by now is waiting for a person.
PLUGINS = Path(__file__).with_name("plugins")
PROMPT_SECONDS = 4
CALLBACKS = (
    str(PLUGINS / "callback"),
    str(PLUGINS / "guard"),
)


@dataclass
class PlayRun:
    exit: int
    seconds: float
    events: list[Event]
    notes: list[Event]


@dataclass(frozen=True)
class Orders:
    """For the lab's code inside Ansible. Tasks are named by their source."""

    secrets: Sequence[str] = ()
    skip: Sequence[str] = ()
    fail: dict[str, str] = field(default_factory=dict)  # By host.
    count_as_changed: Sequence[tuple[str, str]] = ()  # Each with its host.


def command(program: str = "ansible-playbook") -> list[str]:
    launcher = PLUGINS / "launcher.py"
    return [sys.executable, "-P", str(launcher), f"{processes.scripts_folder()}/{program}"]


class _Supervisor:
    """Collects events, and stops a run that is late, waits for a person or has lost a node."""

    def __init__(
        self, notes: Path, seconds: float, watch: Watch | None, stream: Secrets | None
    ) -> None:
        self.notes_file = notes
        self.seconds = seconds
        self.watch = watch
        self.stream = stream
        self.events: list[Event] = []
        self.task = ""
        self.failure: Exception | None = None
        self.began = self.heard = self.watched = self.last_alive = time.monotonic()

    def on_event(self, event: Event) -> bool:
        self.heard = time.monotonic()
        self.events.append(event)
        if event["event"].endswith("task_start"):
            self.task = terminal.one_line(str(event["event_data"].get("task", "")))
            terminal.progress(self.task)
        if self.stream and event.get("stdout"):
            self._show(event, self.stream)
        return False  # Keeps the event off the disk.

    def _show(self, event: Event, secrets: Secrets) -> None:
        notes = self.notes()
        secrets.add_notes(notes)
        text = terminal.without_colour(event["stdout"])
        has_secret_tasks = any({"secret", "no_diff", "uses_secret"} & set(note) for note in notes)
        task = event["event_data"].get("task_uuid") if "event_data" in event else None
        if any(note.get("uses_secret") and note["task"] == task for note in notes):
            text = re.sub(
                r"(?s)( => |\(item=).*", f" {MASK}", text
            )  # Its result has its arguments.
        if has_secret_tasks:  # An error quotes the lines above its task, which may be theirs.
            text = console.without_excerpts(text)
        # Which file a diff is of is known only later, so with any secret about, none is shown.
        may_hold_secrets = has_secret_tasks or secrets.values or secrets.paths
        if not (event["event"].endswith("file_diff") and may_hold_secrets):
            terminal.note(secrets.mask(text))

    def notes(self) -> list[Event]:
        lines = self.notes_file.read_text("utf-8").split("\n")
        return [json.loads(line) for line in lines[1:-1]]

    def should_cancel(self) -> bool:
        self.last_alive = time.monotonic()
        if not self.failure and self.last_alive - self.watched > 1:
            self.watched = self.last_alive
            try:
                self._inspect(self.last_alive)
            except (BadInput, CannotMeasure) as error:
                self.failure = error
        return self.failure is not None

    def _inspect(self, now: float) -> None:
        if self.watch:
            self.watch()
        if now - self.began > self.seconds:
            raise TooSlow("play.too_slow", task=self.task, seconds=round(self.seconds))
        if now - self.heard < stretched(PROMPT_SECONDS):
            return
        if self.events and self.events[-1]["event"] == "playbook_on_vars_prompt":
            raise Unattended("play.vars_prompt", name=self.events[-1]["event_data"]["varname"])
        unanswered = set()
        for note in self.notes():
            if note.get("prompt"):
                unanswered.add(note["task"])
        for event in self.events:
            if event["event"] in RESULT_EVENTS:
                unanswered.discard(event["event_data"].get("task_uuid"))
        if unanswered:
            raise Unattended("play.pause_prompt", task=self.task)


def run_ansible(
    arguments: Sequence[str],
    cwd: Path,
    environment: dict[str, str],
    seconds: float = PLAY_SECONDS,
    watch: Watch | None = None,
    stream: Secrets | None = None,
    callbacks: Sequence[str] = (),
    passwords: dict[str, str] | None = None,
    silence: float | None = None,
    program: str = "ansible-playbook",
    orders: Orders | None = None,
) -> PlayRun:
    """`environment` is all that Ansible gets. Its owner's folder holds the scratch files.

    With `stream`, Ansible's own output is shown as it comes, without those secrets.
    """
    from ansible_runner import Runner, RunnerConfig
    from ansible_runner.utils import get_callback_dir

    # Always a new folder: runner would carry --check and variables over from a used one.
    private = Path(tempfile.mkdtemp(prefix="play-", dir=environment[OWNER_VARIABLE]))
    config = RunnerConfig(str(private), passwords=passwords, quiet=True)
    config.prepare_env()
    artifacts = Path(config.artifact_dir)
    config.command = [*command(program), *arguments]
    config.cwd = str(cwd)
    config.env = {
        **environment,
        **processes.FOR_ANSIBLE,
        "AWX_ISOLATED_DATA_DIR": str(artifacts),
        "ANSIBLE_STDOUT_CALLBACK": "awx_display",
        "ANSIBLE_CALLBACK_PLUGINS": os.pathsep.join([get_callback_dir(), *callbacks]),
        "ANSIBLE_HOST_KEY_CHECKING": "True",
        "ANSIBLE_LOCAL_TEMP": str(private),
        "ANSIBLE_RETRY_FILES_ENABLED": "False",
        "LAB_NOTES": str(private / "notes"),
        # Over its default of 700 kB runner drops a result whole, `changed` included.
        "MAX_EVENT_RES": str(1 << 30),
    }
    config.suppress_output_file = True
    config.pexpect_timeout = 0.2
    config.idle_timeout = stretched(silence) if silence else None
    supervisor = _Supervisor(private / "notes", stretched(seconds), watch, stream)
    supervisor.notes_file.write_text(json.dumps(vars(orders or Orders())) + "\n")
    # With a cancel callback, runner leaves our signal handlers alone.
    runner = Runner(
        config,
        supervisor.should_cancel,
        event_handler=supervisor.on_event,
        # Runner writes the whole environment here and has no setting against it. This removes
        # it before Ansible starts. A link to /dev/null will not do: runner also sets the mode.
        status_handler=lambda *_, **__: (artifacts / "command").unlink(missing_ok=True),
    )
    try:
        runner.run()
        notes = supervisor.notes()
    finally:
        supervisor.notes_file.unlink(missing_ok=True)  # It holds what the vaults do.
    if supervisor.failure:
        raise supervisor.failure
    for note in notes:
        if "cannot_mask" in note:
            raise CannotMeasure("play.cannot_mask", reason=note["cannot_mask"])
    if runner.timed_out:
        raise CannotMeasure("play.silent", seconds=config.idle_timeout)
    if runner.rc is None:
        raise CannotMeasure("play.killed")
    elapsed = supervisor.last_alive - supervisor.began
    return PlayRun(runner.rc, elapsed, supervisor.events, notes)
