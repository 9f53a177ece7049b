"""The state of the screen of `lab learn`: what happens at a key, a save, and a round's news."""

import contextlib
import functools
import queue
import shutil
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from lab.core import keyboard, terminal
from lab.core.deadlines import stretched
from lab.core.errors import BadInput, LabError
from lab.core.i18n import t
from lab.core.session import Session
from lab.core.terminal import Styled
from lab.core.verdict import Verdict
from lab.homework import archives, editors, exercise, progress, trust
from lab.homework.causes import Explanation
from lab.homework.messages import Doing, Ended, Graded, Linted, NotGraded, Played, StepDone
from lab.homework.supervisor import CLEAN_UP_SECONDS
from lab.learn import control, screen, solution
from lab.learn.course import Course
from lab.learn.exam_result import Marks
from lab.learn.rounds import News, Round, Rounds
from lab.learn.screen import Attempt
from lab.nodes.login import log_in
from lab.render import layout, markdown
from lab.scenario.load import Scenario


@dataclass(frozen=True)
class Pressed:
    key: str


@dataclass(frozen=True)
class Saved:
    paths: set[Path]


@dataclass(frozen=True)
class LookAgain:
    """A moment has passed since a save, in which the watcher may have missed another."""


@dataclass(frozen=True)
class Opened:
    exercise: str


@dataclass(frozen=True)
class CannotWatch:
    reason: str


Input = Opened | Pressed | Saved | LookAgain | CannotWatch | News
View = Callable[[int], list[str]]
Actions = dict[str, Callable[[], None]]


class Watch:
    keys = "learn.keys"  # This message lists the keys.

    def __init__(self, opened: Course, session: Session, remarks: list[str]) -> None:
        self.course = opened
        self.session = session
        self.name = opened.current
        self.standings = opened.standings()
        self.inputs: queue.SimpleQueue[Input] = queue.SimpleQueue()
        self.rounds = Rounds(session.stand, self.inputs.put)
        self.attempt: Attempt | None = None
        self.view: View = self.task_lines
        self.top = 0
        self.cursor = 0  # In the list.
        self.remarks = remarks  # They stand above any view, until the next key.
        self.notice = ""  # It takes the place of the status, until the next key.
        self.question: Callable[[str], None] | None = None  # It takes the next key.
        self.errand: Callable[[], None] | None = None  # The screen steps aside while it runs.
        self.error = ""
        self.has_quit = False
        self._disowned: set[str] = set()  # The exercises whose folders are not the student's.
        self._removal: threading.Thread | None = None  # Of practice nodes.

    @property
    def scenario(self) -> Scenario:
        return self.course.exercises[self.name]

    @property
    def folder(self) -> Path:
        return self.course.folder / self.name

    def find_sandbox_reason(self) -> str:
        """Say why the answer is graded in the sandbox. Empty if it runs on this machine."""
        if not progress.is_own(self.folder):
            return t("exercise.isolated")
        return "" if trust.is_trusted(self.scenario) else t("exercise.not_trusted")

    # What is on the screen.

    def lines(self, width: int, height: int) -> list[str]:
        remarks = layout.wrap("\n".join(self.remarks), width, style="bold yellow")
        body = [*layout.paragraphs(remarks), *self.view(width)]
        room = height - screen.FRAME_LINES
        if self.view == self.list_lines:
            line = next(index for index, text in enumerate(body) if text.startswith(">"))
            # The line above stays in view, since it may be a chapter's title.
            self.top = min(max(self.top, line - room + 2), line - 1)
        self.top = max(0, min(self.top, len(body) - room))
        heading = screen.heading(self.course, self.name, self.tally(), width)
        footer = [self.status(), *screen.key_lines(t(self.keys), width)]
        return screen.frame(heading, body, self.top, footer, width, height)

    def tally(self) -> str:
        """Give the words for the heading's corner. The screen is drawn anew when they change."""
        return t("learn.count", passed=screen.count_passed(self.standings))

    def status(self) -> str:
        attempt = self.attempt
        if self.notice:
            return Styled(self.notice, "bold yellow")
        if self.view == self.list_lines:
            chosen = list(self.standings)[self.cursor]
            if self.standings[chosen].state == "changed":
                return Styled(screen.word_change(chosen, self.standings[chosen]), "yellow")
            return t("learn.choose")
        if self.view == self.page_lines:
            return Styled(t("learn.on_the_page"), "bold")
        if attempt and not attempt.is_over:
            return Styled(t("learn.grading", doing=terminal.one_line(attempt.doing)), "cyan")
        if attempt and attempt.problem:
            return t("learn.try_again")
        standing = self.standings[self.name]
        if standing.state == "changed":
            return Styled(screen.word_change(self.name, standing), "bold yellow")
        if self.view == self.ending_lines:
            return t("learn.at_the_end")
        if standing.state == "passed" and (not attempt or attempt.has_passed):
            return Styled(t("learn.passed"), "bold green")
        starter = list(exercise.read_starter(self.scenario))
        if len(starter) == 1:
            return Styled(t("learn.edit", path=screen.show_path(self.folder / starter[0])), "bold")
        return Styled(t("learn.edit_in", path=screen.show_path(self.folder)), "bold")

    def task_lines(self, width: int) -> list[str]:
        return markdown.reflow(str(exercise.section(self.scenario).task), width)

    @property
    def has_page(self) -> bool:
        chapter = self.course.chapters.get(self.name)
        return bool(chapter and chapter.page)

    def page_lines(self, width: int) -> list[str]:
        """Draw the chapter's page, or the result of an exam that was handed in."""
        sitting = self.course.read_progress().exam
        if sitting and sitting.handed_in:
            marks = Marks(self.course, sitting)
            grade = marks.marks[self.name].grade
            cause = layout.fit(grade.cause.splitlines(), width) if grade else []
            return layout.paragraphs(marks.summarise(width), cause)
        if not self.has_page:
            return [t("learn.no_page")]
        return markdown.reflow(self.course.chapters[self.name].write_page(), width)

    def attempt_lines(self, width: int) -> list[str]:
        room = shutil.get_terminal_size().lines - screen.FRAME_LINES
        lines = screen.attempt_lines(self.scenario, self.attempt or Attempt(), width, room)
        return [*lines, "", *self.output_lines(width)] if self.session.verbose else lines

    def output_lines(self, width: int) -> list[str]:
        return screen.output_lines(self.attempt.plays if self.attempt else [], width)

    def hint_lines(self, width: int) -> list[str]:
        hints = exercise.section(self.scenario).hints
        shown = hints[: self.course.record(self.name).hints_shown]
        lines = []
        for place, hint in enumerate(shown, 1):
            start = t("exercise.hint", place=place, count=len(hints))
            lines += [*layout.wrap(str(hint), width, start), ""]
        more = "learn.another_hint" if len(shown) < len(hints) else "learn.last_hint"
        return [*lines, Styled(t(more if hints else "exercise.no_hints"), "dim")]

    def list_lines(self, width: int) -> list[str]:
        chosen = list(self.course.exercises)[self.cursor]
        return screen.list_lines(self.course, self.standings, chosen, width)

    def error_lines(self, width: int) -> list[str]:
        return layout.wrap(self.error, width, style="yellow")

    def ending_lines(self, width: int) -> list[str]:
        return screen.ending_lines(self.course, width)

    def show(self, view: View) -> None:
        self.view = view
        self.top = 0

    # Rounds.

    def open(self, name: str) -> None:
        self.course.go_to(name)
        self.rounds.drop()
        self.name = name
        self.attempt = None
        self.standings = self.course.standings()
        if not control.has_nodes_for(self.session.stand, self.folder):
            self.remove_practice_nodes()
        self.show(self.task_lines)
        self.take_up()
        if self.view == self.task_lines and self.course.take_new_page(name):
            self.show(self.page_lines)

    def take_up(self) -> None:
        """Grade the answer that the open exercise has, or else prepare nodes for the first save."""
        files = self.course.read_answer(self.name)
        is_passed = self.standings[self.name].state == "passed"
        if is_passed or self.course.is_untouched(self.name, files):
            self.prepare(files)
        else:
            self.grade()

    def prepare(self, files: archives.Files) -> None:
        if not self.find_sandbox_reason():  # A sandbox takes its copy of the answer when it starts.
            self.rounds.prepare(self.scenario, files)

    def grade(self) -> None:
        self.standings = self.course.standings()
        files = self.course.read_answer(self.name)
        if not (progress.is_own(self.folder) or self.name in self._disowned):
            self.ask_whose_folder()
            return
        reason = self.find_sandbox_reason()
        if reason:
            self.rounds.drop()  # Its spare was prepared to run on this machine.
        self.rounds.grade(self.scenario, files, is_isolated=bool(reason))
        self.attempt = Attempt(doing=t("stand.starting"), sandbox_reason=reason)
        self.show(self.attempt_lines)

    def ask_whose_folder(self) -> None:
        """Git or a copy has replaced the folder's mark, so it may hold somebody else's answer."""
        words = t("learn.whose_folder", path=screen.show_path(self.folder))
        self.show(lambda width: layout.wrap(words, width, style="yellow"))
        self.notice = t("learn.ask_own")

        def take_answer(key: str) -> None:
            if key == "enter":
                self.course.go_to(self.name)
                progress.record_as_own(self.folder)
            else:
                self._disowned.add(self.name)
            self.grade()

        self.question = take_answer

    def on_save(self, paths: set[Path]) -> None:
        saved_here = []
        for path in sorted(paths):
            name, _, file_name = path.relative_to(self.course.folder).as_posix().partition("/")
            if name == self.name:
                saved_here.append(file_name)
            elif name in self.course.exercises and file_name:
                self.notice_other_exercise(name, file_name)
        if not saved_here or self.grade_if_changed():
            return
        if self.attempt and any(map(editors.is_part_of_an_answer, saved_here)):
            if self.attempt.problem:
                self.grade()
            else:
                self.show(self.attempt_lines)
        elif self.view == self.error_lines:  # The files can be read again.
            self.go_back()

    def grade_if_changed(self) -> bool:
        """Grade the answer unless the screen is about this very text. Say whether it was new."""
        files = self.course.read_answer(self.name)
        if self.attempt and self.rounds.current:
            is_new = files != self.rounds.current.files
        elif self.course.record(self.name).passed:
            self.standings = self.course.standings()
            is_new = self.standings[self.name].state != "passed"
        else:  # The lab's own writing of the starter is no save.
            is_new = not self.course.is_untouched(self.name, files)
        if is_new:
            self.notice = ""
            self.question = None
            self.grade()
        return is_new

    def notice_other_exercise(self, name: str, file_name: str) -> None:
        path = self.course.folder / name / file_name
        if not (editors.is_part_of_an_answer(file_name) and path.is_file()):
            return
        self.standings = self.course.standings()
        with contextlib.suppress(BadInput):
            if self.course.is_untouched(name, self.course.read_answer(name)):
                return
        self.remarks[:] = [t("learn.saved_elsewhere", path=f"{name}/{file_name}", name=self.name)]
        self.top = 0

    def hear(self, news: News) -> None:
        attempt = self.attempt
        source = news.source
        if source is not self.rounds.current or not attempt:
            return
        match news.event:
            case Linted(remarks=remarks):
                attempt.remarks = remarks
            case _ if attempt.is_over:
                pass
            case Doing(text=text):
                attempt.doing = text
            case Played() as played:
                attempt.plays.append(played)
            case StepDone(states=states):
                attempt.states = states
                self.prepare(source.files)  # The images are built and the engine works.
            case Graded() as graded:
                self.take_grade(attempt, source, graded)
            case NotGraded(has_lost_nodes=True) | Ended() if source.was_prepared:
                self.rounds.drop()  # The nodes may have gone while the laptop slept.
                self.grade()
            case NotGraded(reason=reason):
                attempt.verdict = Verdict.UNMEASURED
                attempt.problem = reason
            case Ended(last_words=words):
                attempt.verdict = Verdict.UNMEASURED
                attempt.problem = t("exercise.worker_ended", words=words)

    def take_grade(self, attempt: Attempt, source: Round, graded: Graded) -> None:
        if self.grade_if_changed():  # The verdict is for an older text.
            return
        attempt.verdict = graded.grade.verdict
        attempt.states = graded.grade.requirements
        evidence = [Styled(*line) for line in graded.evidence]
        attempt.explanation = Explanation(evidence, [Styled(*line) for line in graded.advice])
        if attempt.has_passed:
            self.course.record_pass(self.name, source.files)
        self.standings = self.course.standings()
        self.prepare(source.files)

    # Keys.

    def press(self, key: str) -> None:
        question = self.question
        self.question = None
        self.notice = ""
        self.remarks.clear()
        if question and key != "q":
            question(key)
            return
        page = shutil.get_terminal_size().lines - screen.FRAME_LINES - 2
        move = keyboard.count_scrolled_lines(key, page)
        actions = self.list_actions()
        self.has_quit |= key == "q"
        if key in actions:
            actions[key]()
        elif self.view == self.list_lines:
            self.cursor = max(0, min(self.cursor + move, len(self.course.exercises) - 1))
        else:
            self.top += move

    def list_actions(self) -> Actions:
        return {
            "t": lambda: self.toggle(self.task_lines),
            "o": lambda: self.toggle(self.output_lines),
            "p": lambda: self.toggle(self.page_lines),
            "h": self.give_hint,
            "n": self.go_on,
            "l": self.toggle_list,
            "s": self.offer_solution,
            "r": lambda: self.confirm("learn.ask_reset", self.start_over),
            "c": self.open_control_shell,
            "x": self.offer_node_shell,
            "enter": self.enter,
            "\x1b": self.go_back,
        }

    def confirm(
        self, message: str, action: Callable[[], None], otherwise: Callable[[], None] = lambda: None
    ) -> None:
        """Ask for Enter, because the key of y has the first letter of the Russian "no"."""
        self.notice = t(message)
        self.question = lambda key: action() if key == "enter" else otherwise()

    def warn_and_confirm(self, warning: str, message: str, action: Callable[[], None]) -> None:
        """Ask for Enter under a warning, which any other key takes off the screen."""
        self.show(lambda width: layout.wrap(warning, width, style="yellow"))
        self.confirm(message, action, otherwise=self.go_back)

    def go_back(self) -> None:
        self.show(self.attempt_lines if self.attempt else self.task_lines)

    def toggle(self, view: View) -> None:
        if self.view == view:
            self.go_back()
        else:
            self.show(view)

    def toggle_list(self) -> None:
        self.cursor = list(self.course.exercises).index(self.name)
        self.standings = self.course.standings()
        self.toggle(self.list_lines)

    def enter(self) -> None:
        if self.view == self.list_lines:
            self.open(list(self.course.exercises)[self.cursor])
        elif self.view == self.page_lines:
            self.show(self.task_lines)
        else:
            self.grade()

    def give_hint(self) -> None:
        """Show the hints. Those seen before come first, so that a second look costs no new one."""
        if self.view == self.hint_lines or not self.course.record(self.name).hints_shown:
            self.course.take_hint(self.name)
        self.show(self.hint_lines)

    def go_on(self) -> None:
        self.standings = self.course.standings()
        if following := self.course.following(self.name):
            self.open(following)
        elif self.standings[self.name].state == "passed":
            self.remove_practice_nodes()
            self.show(self.ending_lines)
        else:
            self.notice = t("learn.last_left")

    def offer_solution(self) -> None:
        ours = self.course.read_solution(self.name)
        yours = self.course.read_answer(self.name)

        def show_solution() -> None:
            self.course.record_look_at_solution(self.name)
            self.show(functools.cache(functools.partial(solution.solution_lines, yours, ours)))

        if self.course.record(self.name).passed:
            show_solution()
        else:
            self.confirm("learn.ask_solution", show_solution)

    def start_over(self) -> None:
        aside = self.course.start_over(self.name)
        self.remove_practice_nodes()
        self.open(self.name)
        self.notice = t("learn.kept_aside", path=aside.relative_to(self.course.folder))

    # Shells.

    def open_control_shell(self) -> None:
        def visit() -> None:
            self._wait_for_removal()
            control.visit(self.session, exercise.with_answer(self.scenario, self.folder))

        def step_aside() -> None:
            self.errand = visit

        if self.find_sandbox_reason():
            self.warn_and_confirm(t("learn.shell_has_no_sandbox"), "learn.ask_shell", step_aside)
        else:
            step_aside()

    def remove_practice_nodes(self) -> None:
        stand = self.session.stand
        if control.has_nodes_for_course(stand, self.course.folder):
            self._wait_for_removal()
            self._removal = threading.Thread(target=control.remove_nodes, args=[stand], daemon=True)
            self._removal.start()

    def _wait_for_removal(self) -> None:
        if self._removal:
            self._removal.join(stretched(CLEAN_UP_SECONDS))

    def offer_node_shell(self) -> None:
        is_running = self.attempt and not self.attempt.is_over
        lender = None if is_running else self.rounds.lend_nodes()
        if not lender:
            self.notice = t("learn.no_nodes")
            return
        self.prepare(lender.files)
        nodes = lender.nodes

        def choose(key: str) -> None:
            node = f"node{key}"
            if node in nodes:
                greeting = t("learn.shell", node=node)
                self.errand = functools.partial(log_in, lender.worker.stand, node, greeting)

        if len(nodes) == 1:
            choose(nodes[0].removeprefix("node"))
        else:
            self.notice = t("stand.which_node", names=", ".join(nodes))
            self.question = choose

    # Events.

    def handle(self, event: Input) -> None:
        """React to one event. A file that cannot be read is a message, and the screen stays."""
        try:
            match event:
                case Opened(name):
                    self.open(name)
                case Pressed(key):
                    self.press(key)
                case Saved(paths):
                    self.on_save(paths)
                case LookAgain() if self.attempt:
                    self.grade_if_changed()
                case CannotWatch(reason):
                    self.remarks.append(t("learn.cannot_watch", reason=reason))
                case News():
                    self.hear(event)
        except LabError as error:
            if not isinstance(event, Pressed):  # The answer is no longer the one that was graded.
                self.attempt = None
            self.standings = self.course.standings()
            self.show_error(error)

    def put_off(self, errand: Callable[[], None]) -> None:
        self.errand = errand

    def run_errand(self) -> None:
        errand = self.errand
        self.errand = None
        try:
            if errand:
                errand()
        except LabError as error:
            self.show_error(error)

    def show_error(self, error: LabError) -> None:
        self.error = str(error)
        self.show(self.error_lines)

    def close(self) -> None:
        self.rounds.close()
        self._wait_for_removal()
