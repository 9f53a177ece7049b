"""Expected against actual. Pure: observations in, checks out."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product, takewhile
from typing import Any, Literal

from lab.core.observation import LOGIN, RUN, SUMMARY, Observation, Value
from lab.core.secrets import Secrets
from lab.core.verdict import Verdict
from lab.proof.claims import CLAIMS, STEP_CLAIMS
from lab.proof.claims.claim import Judgement
from lab.proof.record import Phase, Run
from lab.scenario.fields import ALL, ANY_EXIT
from lab.scenario.model import Step

Kind = Literal[
    "equals",
    "contains",
    "lacks",
    "same_as",
    "differs_from",
    "slower_than",
    "readable",
    "module",
    "claim",
]


@dataclass(frozen=True)
class Check:
    """For same_as and differs_from, `expected` is the earlier step's value."""

    kind: Kind
    row: str
    name: str
    expected: Value | float
    actual: Value | float
    verdict: Verdict

    @property
    def matches(self) -> bool:
        return self.verdict is Verdict.MATCH

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "row": self.row,
            "name": self.name,
            "expected": self.expected,
            "actual": self.actual,
            "verdict": self.verdict,
        }


def named_cells(names: Sequence[str], rows: Mapping[str, Collection[str]]) -> list[tuple[str, str]]:
    """The cells that a comparison's `values` stand for: the nodes', or else the run's."""
    nodes = [row for row in rows if row not in (RUN, SUMMARY)] or [RUN]
    cells: list[tuple[str, str]] = []
    if not names:
        for node in nodes:
            cells += product([node], rows[node])
    for name in names:
        row, dot, property_name = name.rpartition(".")
        cells += product([row] if dot else nodes, [property_name])
    return cells


def judge(
    step: Step,
    observation: Observation,
    earlier: Mapping[str, Observation],
    secrets: Secrets | None = None,
) -> list[Check]:
    if observation.locked_out:  # Nothing else about such a node can be read, or matters.
        return [_compare("equals", node, LOGIN, "yes", "no") for node in observation.locked_out]
    checks = []
    for row, values in _expected_values(step, observation).items():
        for name, expected in values.items():
            checks.append(_compare("equals", row, name, expected, observation.get(row, name)))
    checks += _check_texts(step, observation, secrets or Secrets()) + _check_modules(
        step, observation
    )
    for kind in ("same_as", "differs_from"):
        if since := getattr(step.expect, kind):
            for row, name in named_cells(since.values, observation.values):
                old = earlier[since.step].get(row, name)
                checks.append(_compare(kind, row, name, old, observation.get(row, name)))
    if slower := step.expect.slower_than:
        ratio = observation.milliseconds / earlier[slower.step].milliseconds
        verdict = Verdict.of(ratio >= slower.times)
        checks.append(Check("slower_than", RUN, "ratio", slower.times, ratio, verdict))
    # A value that nobody named still had to be readable: three dead nodes do not agree.
    judged = {(check.row, check.name) for check in checks}
    for node in observation.nodes:
        for name, value in observation.values[node].items():
            if value is None and (node, name) not in judged:
                checks.append(Check("readable", node, name, None, None, Verdict.UNMEASURED))
    if all(check.matches for check in checks):  # Otherwise a value already says what is wrong.
        for name in judge_claims(step, observation, earlier, Secrets()):
            checks.append(_compare("claim", RUN, name, "yes", "no"))
    return checks


def judge_claims(
    step: Step, observation: Observation, earlier: Mapping[str, Observation], secrets: Secrets
) -> dict[str, Judgement]:
    """The step's claims that do not hold."""
    earlier_runs = []
    for name in takewhile(lambda name: name != step.id, earlier):
        earlier_runs.append(Run(Phase.STEP, earlier[name]))
    failed = {}
    for name in step.expect.claims:
        judgement = STEP_CLAIMS[name].judge_run(Run(Phase.STEP, observation), earlier_runs, secrets)
        if judgement.verdict is Verdict.MISMATCH:
            failed[name] = judgement
    return failed


def judge_proof(step: Step, runs: Sequence[Run], secrets: Secrets) -> dict[str, Judgement]:
    """As `judge_claims`, for those that took runs of their own."""
    failed = {}
    for name in step.expect.proof_claims:
        judgement = CLAIMS["runs"].judge(runs, secrets)  # Or an empty playbook would survive.
        if judgement.verdict is Verdict.MATCH:
            judgement = CLAIMS[name].judge(runs, secrets)
        # An answer that gave the lab nothing to change has not shown that it repairs anything.
        is_untried = name == "heals" and judgement.verdict is Verdict.SKIPPED
        if judgement.verdict is Verdict.MISMATCH or is_untried:
            failed[name] = judgement
    return failed


def check_proof(step: Step, runs: Sequence[Run]) -> list[Check]:
    failed, checks = judge_proof(step, runs, Secrets()), []
    for name in step.expect.proof_claims:
        checks.append(_compare("claim", RUN, name, "yes", "no" if name in failed else "yes"))
    return checks


def _check_texts(step: Step, observation: Observation, secrets: Secrets) -> list[Check]:
    checks = []
    kinds: tuple[Kind, ...] = ("contains", "lacks")
    for kind, row in product(
        kinds, _list_rows(observation, step.expect.contains, step.expect.lacks)
    ):
        stated = getattr(step.expect, kind)
        wanted = (stated.get(ALL, {}) if row in observation.nodes else {}) | stated.get(row, {})
        for name, pieces in wanted.items():
            is_console = bool(step.play) and name == "output"
            actual = observation.console if is_console else observation.get(row, name)
            listed = [pieces] if isinstance(pieces, str) else pieces
            for piece in listed:
                holds = (piece in str(actual)) == (kind == "contains")
                verdict = Verdict.UNMEASURED if actual is None else Verdict.of(holds)
                check = Check(kind, row, name, piece, actual, verdict)
                if is_console and actual is not None:  # It may hold secrets, so it is never shown.
                    heading = secrets.mask(_find_heading_above(piece, str(actual)))
                    check = replace(check, expected=secrets.mask(piece), actual=heading)
                checks.append(check)
    return checks


def _find_heading_above(piece: str, console: str) -> str:
    above, found, _ = console.partition(piece)
    headings = re.findall(r"^((?:TASK|RUNNING HANDLER|PLAY) \[.*\]) \*+$", above, re.MULTILINE)
    return headings[-1] if found and headings else ""


def _list_rows(observation: Observation, *stated: Collection[str]) -> list[str]:
    """The nodes, those that are down and named, and the rows that belong to no node."""
    down = [row for rows in stated for row in rows if row not in (ALL, SUMMARY, RUN)]
    return list(dict.fromkeys([*observation.nodes, *down, SUMMARY, RUN]))


def _check_modules(step: Step, observation: Observation) -> list[Check]:
    tried, succeeded = set(), set()
    for task in observation.tasks:
        if task.status != "skipped":
            tried.add(task.short_module)
        if task.has_succeeded:
            succeeded.add(task.short_module)
    forbidden, required = list(step.expect.modules.forbid), step.expect.modules.require
    if {"shell", "command"} & set(map(_short_name, forbidden)):
        # They run a command just as well.
        forbidden += sorted({"raw", "script"} & tried - set(map(_short_name, forbidden + required)))
    checks = []
    for names, used, wanted in ((forbidden, tried, "no"), (required, succeeded, "yes")):
        for name in names:
            is_used = _short_name(name) in used
            checks.append(_compare("module", RUN, name, wanted, "yes" if is_used else "no"))
    return checks


def _short_name(module: str) -> str:
    return module.rpartition(".")[2]


def _expected_values(step: Step, observation: Observation) -> dict[str, dict[str, str]]:
    """The values that the step states, on top of those that its action implies."""
    stated, implied = step.expect.equals, step.action.implied(observation)
    expected = {}
    for row in _list_rows(observation, stated):
        values = implied.get(row, {})
        if row in observation.nodes:
            values = values | stated.get(ALL, {})
        expected[row] = values | {name: text.strip() for name, text in stated.get(row, {}).items()}
        if "exit" in values and expected[row]["exit"] == ANY_EXIT:
            del expected[row]["exit"]
    return expected


def _compare(kind: Kind, row: str, name: str, expected: Value, actual: Value) -> Check:
    if expected is None or actual is None:
        return Check(kind, row, name, expected, actual, Verdict.UNMEASURED)
    if isinstance(actual, int) and isinstance(expected, str) and expected.isdecimal():
        expected = int(expected)
    holds = (str(expected) == str(actual)) != (kind == "differs_from")
    return Check(kind, row, name, expected, actual, Verdict.of(holds))
