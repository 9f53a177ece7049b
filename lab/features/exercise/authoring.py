"""`lab exercise test` and `pack`."""

import io
import re
import shlex
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from lab.base import terminal
from lab.base.errors import BadInput
from lab.base.files import read_tree, require_writable, write_atomically
from lab.base.i18n import some_of, t
from lab.base.parallel import in_parallel
from lab.facts.verdict import Verdict
from lab.features.exercise import answers, archives, folder, grader, jobs
from lab.features.exercise.archives import Files
from lab.features.exercise.outcome import Outcome, worth
from lab.features.result import Result
from lab.features.session import Session
from lab.render import layout, steps
from lab.scenario import load
from lab.scenario.load import Scenario
from lab.scenario.places import STARTER

SOLUTION, WRONG = folder.AUTHORS_FOLDERS


@dataclass
class Case:
    name: str
    files: Files
    must_fail: str | None = None  # A requirement's id.
    holds: bool = False
    words: str = ""


@dataclass
class Tested(Result):
    cases: list[Case] = field(default_factory=list)

    @property
    def verdict(self) -> Verdict:
        return Verdict.of(all(case.holds for case in self.cases))

    def fields(self) -> dict[str, Any]:
        cases = []
        for case in self.cases:
            cases.append(
                {"name": case.name, "status": Verdict.of(case.holds), "detail": case.words}
            )
        return {"answers": cases}

    def lines(self, width: int) -> list[str]:
        lines = []
        for case in self.cases:
            words = f"{case.name}: {case.words}"
            lines += layout.verdict(Verdict.of(case.holds), words, width, is_crash=True)
        return lines


def test(session: Session, name: str) -> Tested:
    scenario, _ = folder.find(name)
    for warning in scenario.warnings:
        raise warning
    cases = _find_cases(scenario)
    session.show(steps.title(scenario, terminal.width()))
    pool = jobs.Pool(session, scenario, store=None)
    pool.build_images()
    with pool.supervised(), terminal.progress_bar(t("exercise.grading"), len(cases)) as advance:

        def grade(case: Case) -> Outcome:
            outcome = pool.grade(case.files, last_step=case.must_fail)
            advance(case.name)
            return outcome

        starter, solution, *wrong = in_parallel(grade, cases, workers=jobs.default_jobs())
    _judge_starter(cases[0], starter, scenario)
    points = sum(worth(scenario.definition, starter).values())
    cases[1].holds = not solution.causes
    cases[1].words = solution.cause or t("exercise.solution_holds", points=points)
    for case, outcome in zip(cases[2:], wrong, strict=True):
        case.holds = outcome.state(str(case.must_fail)) == "unmet"
        case.words = t("exercise.wrong_holds", name=case.must_fail)
        if not case.holds:
            case.words = f"{t('exercise.wrong_fails', name=case.must_fail)}\n{outcome.cause}"
    return Tested(cases)


def _find_cases(scenario: Scenario) -> list[Case]:
    """The solution's files replace the starter's, and a wrong answer's replace those."""
    if not (scenario.folder / SOLUTION).is_dir():
        raise BadInput("exercise.no_solution", path=scenario.folder / SOLUTION)
    starter = _read_clean(scenario.folder / STARTER)
    solution = starter | _read_clean(scenario.folder / SOLUTION)
    cases = [Case(STARTER, starter), Case(SOLUTION, solution)]
    ids = [step.id for step in scenario.definition.graded_steps]
    for path in sorted((scenario.folder / WRONG).glob("[!.]*")):
        named = [each for each in ids if re.match(rf"{re.escape(each)}($|[-_.])", path.name)]
        if not named:
            raise BadInput("exercise.wrong_name", path=path, names=", ".join(ids))
        if path.is_dir():
            files = _read_clean(path)
        else:
            main_file = next(iter(answers.wanted_names(scenario)), path.name)
            files = {main_file: answers.clean(path.read_bytes())}
        cases.append(Case(f"{WRONG}/{path.name}", solution | files, max(named, key=len)))
    return cases


def _read_clean(path: Path) -> Files:
    return {name: answers.clean(content) for name, content in read_tree(path).items()}


def _judge_starter(case: Case, starter: Outcome, scenario: Scenario) -> None:
    met, promised = [], []
    for step in scenario.definition.graded_steps:
        if starter.state(step.id) == "met":
            met.append(step.id)
            is_stated = "points" in step.model_fields_set or grader.is_built_in(scenario)
            promised += [step.id] if step.points and is_stated else []
    if not (starter.causes and any(worth(scenario.definition, starter).values())):
        case.words = t("exercise.starter_passes")
    elif promised:
        case.words = t("exercise.starter_earns", names=some_of(promised))
    else:
        case.holds, case.words = True, t("exercise.starter_holds")
        if met:
            case.words += f" {t('exercise.starter_meets', names=some_of(met))}"


@dataclass
class Packed(Result):
    path: Path
    names: list[str]

    def fields(self) -> dict[str, Any]:
        return {"path": str(self.path), "files": self.names}

    def lines(self, width: int) -> list[str]:
        words = t("exercise.packed", path=self.path, names=some_of(self.names, 8))
        return [*layout.wrap(words, width), f"  lab exercise start {shlex.quote(self.path.name)}"]


def pack(name: str, path: Path) -> Packed:
    scenario, _ = folder.find(name)
    require_writable(path)
    if path.suffix.lower() != ".zip" or (path.exists() and not _is_packed(path)):
        raise BadInput("exercise.pack_over", path=path)
    for step in scenario.definition.steps:
        for used in step.action.files:
            if used.partition("/")[0] in (*folder.AUTHORS_FOLDERS, ".."):
                raise BadInput("exercise.pack_needs", step=step.id, name=used)
    files, buffer = folder.public_files(scenario), io.BytesIO()
    names = [each for each in files if scenario.folder / each != path.resolve()]
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for each in names:
            archive.writestr(f"{scenario.name}/{each}", files[each])
    archives.read_all(archives.list_zip(buffer.getvalue(), str(path)))  # As `start` will.
    write_atomically({path: buffer.getvalue()})
    return Packed(path, names)


def _is_packed(path: Path) -> bool:
    if not zipfile.is_zipfile(path):
        return False
    return any(each.name.endswith(load.FILE_NAME) for each in archives.list_zip(path, str(path)))
