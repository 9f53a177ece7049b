"""Putting a cause into words: first what was found, then what may have caused it.

A run that failed gets Ansible's error, and a diagnosis only if a rule matched. An author's advice
goes only with the check that it was written for. Where neither applies, there is no advice.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from lab.core.errors import BadInput, TooSlow
from lab.core.i18n import some_of, t
from lab.core.observation import FILES_CHANGED, HIDDEN_CHANGES, RUN, Observation, TaskResult
from lab.core.terminal import Styled
from lab.homework import inventories, misnamed
from lab.homework.outcome import CutShort, DoesNotLoad, Outcome, UnmetStep, UnusableFile, Withheld
from lab.proof.claims.claim import Judgement
from lab.proof.claims.idempotent import Idempotent
from lab.proof.diagnosis import diagnose, mistakes
from lab.proof.diagnosis.modes import find_decimal_modes
from lab.render import layout, plays, properties
from lab.scenario import screen
from lab.scenario.actions.probe import Reading
from lab.scenario.result import StepResult

# No error of Ansible's comes near this. It keeps a program's flood out of a stored grade.
MOST_LINES = 500
MOST_REASON_LINES = 4
MOST_PLACES = 4
_OPTION_OF_PROVE = re.compile(r"--(ignore|keep|skip|os)\b")


class Explanation(NamedTuple):
    evidence: Sequence[str] = ()
    advice: Sequence[str] = ()

    @property
    def lines(self) -> list[str]:
        if self.evidence and self.advice:
            return [*self.evidence, "", *self.advice]
        return [*self.evidence, *self.advice]


class Finding(NamedTuple):
    """Holds an explanation that is not yet fitted to a width."""

    evidence: Sequence[str] = ()
    advice: str = ""


def explain(outcome: Outcome, width: int) -> Explanation:
    """Word the first fault in the current language. Files are named from the current folder."""
    match outcome.cause:
        case DoesNotLoad(error):
            finding = _explain_load_error(error)
        case UnmetStep(result, earlier):
            finding = _explain_step(result, earlier, width)
        case UnusableFile(error):
            return Explanation(advice=layout.wrap(_with_short_paths(str(error)), width))
        case CutShort(error):
            if isinstance(error, TooSlow):
                key = "exercise.hung_at" if error.values.get("task") else "exercise.hung"
                error = BadInput(key, "", **error.values)
            return Explanation(advice=layout.wrap(str(error), width, style="bold"))
        case Withheld(step):
            words = t("exercise.hidden")
            for result in outcome.run.steps:
                if result.step is step and step.advice and result.has_missed_own_expectation:
                    words += f" {step.advice}"
            return Explanation(advice=layout.wrap(words, width))
        case None:
            return Explanation()
    advice = misnamed.advise(outcome.run.scenario) or finding.advice
    evidence = layout.at_most(layout.fit(finding.evidence, width), MOST_LINES)
    return Explanation(evidence, layout.wrap(advice, width, style="bold"))


def give_reason(unmet: StepResult, width: int) -> list[str]:
    """List the first findings for an unmet requirement. Only the first such one gets advice."""
    finding = _explain_step(unmet, [], width - 2)
    lines = layout.fit(finding.evidence or [finding.advice], width - 2)
    return [Styled(f"  {line}", "dim") for line in layout.at_most(lines, MOST_REASON_LINES)]


def _with_short_paths(text: str) -> str:
    return text.replace(f"{Path.cwd()}/", "")


def _without_options(advice: str) -> str:
    """Drop the sentences that offer an option of `lab prove`, which grading does not have."""
    sentences = re.split(r"(?<=[.?]) ", advice)
    return " ".join(sentence for sentence in sentences if not _OPTION_OF_PROVE.search(sentence))


def _list_lines(error: str) -> list[str]:
    return [line for line in _with_short_paths(error).splitlines() if line.strip()]


def _explain_load_error(error: str) -> Finding:
    return Finding(_list_lines(error), diagnose.advise_on_load_error(error))


def _explain_step(unmet: StepResult, earlier: Sequence[StepResult], width: int) -> Finding:
    observation = unmet.observation
    if observation.locked_out:
        return Finding(advice=t("play.locked_out", nodes=some_of(observation.locked_out)))
    if unmet.step.probe:
        return _explain_readings(unmet, earlier, width)
    if not unmet.step.play:
        return Finding(
            _list_wrong_values(unmet) + screen.evidence(unmet, width), unmet.authors_advice
        )
    claim = unmet.failed_claim
    if claim and claim.has_found_cause:
        return Finding(claim.evidence, _without_options(claim.cure))
    if unmet.has_failed_task:
        return _explain_failed_run(unmet)
    if observation.get(RUN, "evaluated") == "no" and not _expects_idle_run(unmet):
        return _explain_idle_run(unmet)
    if claim:
        return _explain_claim(unmet, claim, width)
    return _explain_wrong_run(unmet, width)


def _expects_idle_run(unmet: StepResult) -> bool:
    """Tell whether tasks ran, and the step does not ask that they do real work."""
    asks_for_work = any(check.name == "evaluated" for check in unmet.mismatches)
    return bool(unmet.observation.tasks) and not (asks_for_work or unmet.proof)


def _explain_failed_run(unmet: StepResult) -> Finding:
    """Show Ansible's error whole, with the diagnosis of a rule if one matches."""
    observation = unmet.observation
    if not observation.fatal_tasks:
        return _explain_refusal(unmet)
    # A node may be down on purpose, so a task that failed tells more than one that never began.
    fatal = sorted(observation.fatal_tasks, key=lambda task: task.status == "unreachable")
    first = fatal[0]
    evidence = _describe_failure(unmet, [task for task in fatal if task.key == first.key])
    if first.status == "unreachable" and not first.delegate:
        return Finding(evidence, inventories.advise_on_host(unmet, first.host))
    advice = diagnose.advise_on_task(first, observation)
    if not advice:  # An included file is read only when its task runs.
        advice = diagnose.advise_on_load_error(observation.error_output)
    elif not _is_students(unmet, first.template or first.source):
        advice = advice.partition(": ")[2]  # A student cannot edit the exercise's own files.
    return Finding(evidence, _without_options(advice))


def _explain_refusal(unmet: StepResult) -> Finding:
    """Explain a run that Ansible gave up outside any task."""
    error = unmet.observation.error_output
    if reason := inventories.find_error(unmet):
        return Finding(
            _list_lines(f"{error}\n{reason}"), inventories.advise_on_error(unmet, reason)
        )
    # The last line is a refused command's place. A wrong option brings the whole of --help.
    words, _, place = error.rpartition("\n")
    if not (unmet.observation.is_ad_hoc and re.fullmatch(r".+:\d+", place)):
        return _explain_load_error(error)
    finding = _explain_load_error(words.partition("\nusage: ")[0])
    evidence = [t("cause.command_refused", place=place), *layout.indent(finding.evidence, 2)]
    return Finding(evidence, finding.advice)


def _describe_failure(unmet: StepResult, results: Sequence[TaskResult]) -> list[str]:
    """Give one task's errors with its place. Hosts with the same error share an entry."""
    hosts_by_error: dict[str, list[str]] = {}
    for task in plays.group_by_task(results)[0]:
        hosts_by_error.setdefault(task.message, []).append(task.host)
    task = results[0]
    if task.status == "unreachable" and not task.delegate:
        key = "cause.unreachable"
    elif not _is_students(unmet, task.source):
        key = "cause.failed"
    else:
        key = "cause.command_failed" if unmet.observation.is_ad_hoc else "cause.task_failed"
    lines = []
    for error, hosts in hosts_by_error.items():
        lines.append(t(key, place=task.place, task=task.name, hosts=some_of(hosts)))
        lines += layout.indent(_list_lines(error), 2)
    return lines


def _explain_idle_run(unmet: StepResult) -> Finding:
    """Say why no task did any work on a node."""
    observation = unmet.observation
    if _list_unmatched_patterns(observation):
        return _explain_unmatched_hosts(unmet)
    if unmet.step.play and unmet.step.play.commands:
        return Finding([t("cause.no_commands")], unmet.authors_advice)
    if all(task.short_module == "gather_facts" for task in observation.tasks):
        # A play may have tasks, and --limit may have left them no host.
        key = "cause.none_ran" if observation.left_out else "cause.no_tasks"
        return Finding([t(key)], unmet.authors_advice)
    skipped = {task.short_module for task in observation.tasks if task.status == "skipped"}
    if observation.is_dry_run and skipped & {"shell", "command"}:
        return Finding([t("exercise.nothing_real")], t("cause.skipped_in_check"))
    return Finding([t("exercise.nothing_real")], unmet.authors_advice)


def _list_unmatched_patterns(observation: Observation) -> list[str]:
    patterns = observation.patterns_without_hosts
    if observation.is_ad_hoc:  # Such a command starts no play, and only warns.
        patterns = re.findall(r"supplied host pattern, ignoring: (\S+)", observation.transcript)
    return list(dict.fromkeys(patterns))


def _explain_unmatched_hosts(result: StepResult) -> Finding:
    patterns = _list_unmatched_patterns(result.observation)
    evidence = [t("cause.no_hosts", pattern=pattern) for pattern in patterns]
    groups = inventories.list_groups(result)
    return Finding(evidence, t("cause.groups", names=", ".join(groups)) if groups else "")


def _explain_claim(unmet: StepResult, claim: Judgement, width: int) -> Finding:
    evidence = screen.evidence(unmet, width)
    # Of the claims about a single run, only `runs` gets here, and its cure is for `lab prove`.
    if not (unmet.proof or unmet.observation.dead_services):
        return Finding([t("exercise.nothing_real")], unmet.authors_advice)
    return Finding(evidence, unmet.authors_advice or _without_options(claim.cure))


def _explain_wrong_run(unmet: StepResult, width: int) -> Finding:
    """Explain a run that went through, and did or reported something other than it should."""
    observation = unmet.observation
    advice = unmet.authors_advice
    first = unmet.mismatches[0]
    if hidden := [change for change in observation.changes if change.is_hidden]:
        evidence = [t("exercise.unreported"), *plays.file_changes(hidden)]
    elif first.kind in ("contains", "lacks") or first.name == "exit":
        evidence = _list_wrong_values(unmet)
    else:
        evidence = screen.evidence(unmet, width) or _list_wrong_values(unmet)
    if places := _list_places(unmet, _find_tasks_at_fault(unmet)):
        evidence.append(t("cause.task_is_at", places=places))
    if not advice and Idempotent.name in unmet.step.expect.claims:
        advice = _without_options(Idempotent().suggest_cure(observation))
    return Finding(evidence, advice)


def _list_wrong_values(unmet: StepResult) -> list[str]:
    """List the wrong values. What the author searches a run's output for is theirs to explain."""
    lines = []
    others = []
    for check in unmet.mismatches:
        is_search = (check.row, check.name) == (RUN, "output") and unmet.authors_advice
        if is_search and check.kind == "contains":
            lines.append(t("cause.not_shown"))
        elif is_search and check.kind == "lacks" and unmet.step.play:
            lines.append(t("cause.printed", where=check.actual).removesuffix(": "))
        elif is_search and check.expected in ("", "none") and check.kind == "equals":
            lines.append(t("cause.found", what=", ".join(str(check.actual).splitlines())))
        elif is_search and check.kind == "equals":
            if check.expected != "yes":  # A bare "no" adds nothing to the requirement's title.
                found = t("cause.found", what=properties.brief(check.actual))
                lines.append(f"{found}   {t('result.wanted', value=check.expected)}")
        elif unmet.step.play and check.name == "exit" and check.actual == 0:
            lines.append(t("cause.not_failed"))
        else:
            others.append(check)
    return [*dict.fromkeys(lines), *screen.unmet_checks(replace(unmet, checks=others))]


def _explain_readings(unmet: StepResult, earlier: Sequence[StepResult], width: int) -> Finding:
    """List the wrong values. A mistake that the runs show comes before the author's advice."""
    evidence = screen.unmet_checks(unmet) + screen.evidence(unmet, width)
    runs = [result for result in earlier if result.step.play and result.step.action.uses_answer]
    if runs and _list_unmatched_patterns(runs[-1].observation):
        unmatched = _explain_unmatched_hosts(runs[-1])
        return Finding([*evidence, *unmatched.evidence], unmatched.advice)
    if earlier and (fatal := earlier[-1].observation.fatal_tasks):  # It may have failed wrongly.
        evidence += _describe_failure(earlier[-1], fatal)
    tasks = []
    for result in earlier:
        tasks += result.observation.tasks
    if known := find_decimal_modes(tasks) or _find_bare_variables(unmet, tasks):
        return Finding(evidence, known[0])
    wrong = unmet.first_wrong_reading
    if wrong and (places := _list_places(unmet, _find_tasks_about(wrong[0], tasks))):
        evidence.append(t("cause.see", places=places))
    return Finding(evidence, unmet.authors_advice)


def _find_bare_variables(unmet: StepResult, tasks: Sequence[TaskResult]) -> list[str]:
    """Write a hint for each variable whose name has reached a node in place of its value."""
    found = "\n".join(str(check.actual) for check in unmet.mismatches)
    hints = []
    for task in tasks:
        if name := mistakes.find_bare_variable(task, found) or mistakes.find_bare_item(task):
            hints.append(f"{task.place}: {t('mistake.bare_variable', name=name)}")
    return hints


def _find_tasks_about(reading: Reading, tasks: Sequence[TaskResult]) -> list[TaskResult]:
    """Find the tasks that name the file, user or package that the probe reads."""
    words = set(re.findall(r"[\w./@-]+", reading.shell_line))
    found = []
    for task in tasks:
        names = [str(arguments.get("name")) for arguments in task.arguments]
        if words & {*task.paths, *names}:
            found.append(task)
    return found


def _find_tasks_at_fault(unmet: StepResult) -> list[TaskResult]:
    """Find the first task that printed or changed something, where that is the fault."""
    observation = unmet.observation
    first = unmet.mismatches[0]
    if first.kind == "lacks":
        return [task for task in observation.tasks if f"[{task.name}]" in str(first.actual)][:1]
    wrong = {check.name for check in unmet.mismatches}
    if not wrong & {"changed", FILES_CHANGED, HIDDEN_CHANGES}:
        return []
    if writers := {change.task for change in observation.changes if change.is_hidden}:
        return [task for task in observation.tasks if task.name in writers][:1]
    return observation.changed_tasks[:1]


def _is_students(unmet: StepResult, place: str) -> bool:
    return Path(place).absolute().is_relative_to(unmet.scenario.places.workdir)


def _list_places(unmet: StepResult, tasks: Sequence[TaskResult]) -> str:
    """Name the places of those tasks that are the student's to edit, unless they are many."""
    places = dict.fromkeys(task.place for task in tasks if _is_students(unmet, task.source))
    return ", ".join(places) if len(places) <= MOST_PLACES else ""
