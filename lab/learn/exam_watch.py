"""The screen of `lab learn` during an exam: tasks, a clock and the control shell."""

from pathlib import Path

from lab.core.i18n import t
from lab.core.session import Session
from lab.core.terminal import Styled
from lab.learn import exam, screen
from lab.learn.course import Course
from lab.learn.exam_result import word_clock
from lab.learn.watch import Actions, Watch
from lab.render import layout


class ExamWatch(Watch):
    keys = "exam.keys"

    def __init__(self, opened: Course, session: Session, remarks: list[str]) -> None:
        super().__init__(opened, session, remarks)
        self.sitting = exam.start(opened)
        self.is_handing_in = False

    def tally(self) -> str:
        return word_clock(self.sitting)

    def status(self) -> str:
        if self.notice or self.view == self.list_lines:
            return super().status()
        return Styled(t("exam.write_in", path=screen.show_path(self.folder)), "bold")

    def list_lines(self, width: int) -> list[str]:
        rows = []
        for index, (name, scenario) in enumerate(self.course.exercises.items()):
            start = f"{'>' if index == self.cursor else ' '}{index + 1:3}"
            state = t("exam.state_edited") if exam.is_answered(self.course, name) else ""
            rows.append([start, state, name, str(scenario.definition.title)])
        return [layout.shorten(line, width) for line in layout.columns(rows)]

    def page_lines(self, width: int) -> list[str]:
        rules = layout.wrap(exam.word_rules(self.course), width)
        return [*rules, "", *super().page_lines(width)] if self.has_page else rules

    def take_up(self) -> None:
        """Leave the open task on the screen, since nothing is graded before the hand-in."""

    def on_save(self, paths: set[Path]) -> None:
        """Do nothing, for the same reason."""

    def list_actions(self) -> Actions:
        actions = super().list_actions()
        for key in ("h", "o", "x"):
            actions[key] = self.refuse
        actions["s"] = self.offer_hand_in
        return actions

    def refuse(self) -> None:
        self.notice = t("exam.no_help")

    def grade(self) -> None:
        self.refuse()

    def go_on(self) -> None:
        names = list(self.course.exercises)
        self.open(names[(names.index(self.name) + 1) % len(names)])

    def offer_hand_in(self) -> None:
        def leave() -> None:
            self.is_handing_in = True
            self.has_quit = True

        self.warn_and_confirm(exam.word_question(self.course), "exam.ask_hand_in", leave)
