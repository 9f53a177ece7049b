"""Each claim's verdict from what was measured, with its first cause and the usual cure. Pure."""

from collections.abc import Sequence

from lab.base.i18n import t
from lab.facts.observation import RUN, Observation, TaskResult
from lab.facts.secrets import Secrets
from lab.facts.verdict import Verdict
from lab.features.playbook import findings, mistakes
from lab.features.playbook.limits import SERVICE_MODULES
from lab.features.playbook.prove import planning, screen
from lab.features.playbook.prove.healing import Spoiled
from lab.features.playbook.prove.result import Claim
from lab.render import plays
from lab.render.properties import some_of


def _fails(summary: str, evidence: Sequence[str], cure: str) -> Claim:
    return Claim(Verdict.MISMATCH, summary, [*evidence, cure])


def _place(task: TaskResult) -> str:
    return t("prove.task", task=task.name, source=mistakes.place_of(task))


def dry_run(seen: Observation) -> Claim:
    if seen.changes:
        evidence = plays.file_changes(seen.changes)
        return _fails(t("prove.dry_run_touched"), evidence, t("proof.dry-run_advice"))
    stopped = seen.get(RUN, "exit")
    return Claim(Verdict.MATCH, t("prove.dry_run_in_part" if stopped else "prove.dry_run_holds"))


def failure(seen: Observation, summary: str) -> Claim | None:
    """If the run locked a node or failed."""
    if seen.locked_out:
        return _fails(t("prove.locked"), [], t("play.locked_out", nodes=some_of(seen.locked_out)))
    if not seen.get(RUN, "exit"):
        return None
    fatal = seen.fatal_tasks
    if not fatal:
        return _fails(
            summary,
            seen.last_words.splitlines(),
            mistakes.after_failure(seen) or t("result.default_advice"),
        )
    same = [task for task in fatal if task.key == fatal[0].key]
    cure = mistakes.after_failure(seen) or t("prove.cure_failed")
    heading = f"{some_of([task.host for task in same])}: {_place(fatal[0])}"
    return _fails(summary, [heading, *fatal[0].message[:2000].splitlines()], cure)


def runs(seen: Observation) -> Claim:
    if failed := failure(seen, t("prove.runs_failed")):
        return failed
    for note in findings.emptiness(seen):
        words = f"{t(f'proof.note_{note.kind}')} {note.detail or some_of(note.hosts)}"
        return _fails(t("prove.runs_idle"), [], words)
    done = [task for task in seen.tasks if task.is_evaluated]
    changed = len({task.key for task in done if task.changed})
    summary = t("prove.runs_holds", tasks=len({task.key for task in done}), changed=changed)
    return Claim(Verdict.MATCH, summary)


def idempotent(seen: Observation) -> Claim:
    if failed := failure(seen, t("prove.second_failed")):
        return failed
    if reported := [task for task in seen.tasks if task.changed and task.status != "failed"]:
        first = [task for task in reported if task.key == reported[0].key]
        evidence = [f"{some_of([task.host for task in first])}: {_place(first[0])}"]
        evidence += [*first[0].message.splitlines()[:3], *first[0].diff.splitlines()[:6]]
        summary = t("prove.reports_changes", count=len({task.key for task in reported}))
        return _fails(summary, evidence, t(_cure_for_change(first[0])))
    if seen.changes:
        summary = t("prove.hides_changes", count=len({each.path for each in seen.changes}))
        return _fails(summary, plays.file_changes(seen.changes), t("prove.cure_hidden"))
    return Claim(Verdict.MATCH, t("prove.idempotent_holds"))


def _cure_for_change(task: TaskResult) -> str:
    if task.command:
        return "prove.cure_command"
    if task.short_module == "reboot":
        return "prove.cure_reboot"
    if task.short_module == "apt" and not any("name" in each for each in task.arguments):
        return "prove.cure_cache"
    return "prove.cure_restart" if task.short_module in SERVICE_MODULES else "prove.cure_varies"


def heals(found: Sequence[Spoiled], failed: Claim | None, secrets: Secrets) -> Claim:
    """`failed`: a run over the damage did not get to its end."""
    stayed = [each for each in found if each.fails]
    if failed:
        return failed
    if not stayed:
        return Claim(Verdict.MATCH, t("prove.heals_holds", count=len(found)))
    first = stayed[0]
    what = screen.damage_in_words(first.damage, secrets)
    evidence = [t("prove.stayed", node=first.node, what=what), _place(first.damage.task)]
    summary = t("prove.heals_failed", count=len(found), stayed=len(stayed))
    return _fails(
        summary, evidence, t(_cure_for_damage(first), target=secrets.mask(first.damage.target))
    )


def _cure_for_damage(spoiled: Spoiled) -> str:
    damage = spoiled.damage
    if damage.task.command:
        return "prove.cure_guard"
    if damage.kind in ("stop", "disable"):
        return "prove.cure_started"
    if damage.kind == "edit" and damage.task.short_module in planning.SOME_LINES:
        return "prove.cure_regexp"
    return "prove.cure_once"
