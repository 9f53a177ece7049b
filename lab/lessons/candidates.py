"""Which measurements a spot of a lesson could be. Pure."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

from lab.core import i18n
from lab.core.observation import RUN, SUMMARY
from lab.lessons import names, numerals
from lab.lessons.find_numbers import Spot
from lab.render import plays
from lab.scenario import lines as results
from lab.scenario.result import ScenarioResult, StepResult

WIDTH = 100


class StepKey(NamedTuple):
    scenario: str  # As a marker names it.
    place: int


# For each step that fits: the marker's name for each spot, or "" for one that has no marker.
Fits = dict[StepKey, list[str]]


class Measured:
    def __init__(self, runs: Mapping[str, ScenarioResult]) -> None:
        self.steps: dict[StepKey, StepResult] = {}
        self.names: set[str] = set()
        self.probe_labels: dict[str, str] = {}
        self.titles = {name: run.scenario.definition.title for name, run in runs.items()}
        for reference, run in runs.items():
            self.names.update(reference + rest for rest in names.targets(run.scenario))
            for place, result in enumerate(run.steps):
                self.steps[StepKey(reference, place)] = result
                self._add_labels(result)

    def _add_labels(self, result: StepResult) -> None:
        for language, name in product(i18n.LANGUAGES, result.observation.properties):
            if probe := result.step.probe:
                with i18n.speaking(language):
                    self.probe_labels |= {name: name, probe.labels.get(name, name): name}

    def name(self, key: StepKey, *parts: str) -> str:
        return ".".join([key.scenario, self.steps[key].step.id, *parts])

    def has_label(self, key: StepKey, line: str) -> bool:
        label = self.steps[key].step.label
        texts = filter(None, (label.en, label.ru)) if label else []
        return any(text.casefold() in line.casefold() for text in texts)

    def prints(self, key: StepKey, lines: Sequence[str]) -> bool:
        """Whether the lab itself prints just these lines for the step."""
        wanted = {" ".join(line.lstrip("> \t").split()) for line in lines}
        for language in i18n.LANGUAGES:
            with i18n.speaking(language):
                printed = results.sides(self.steps[key], WIDTH).actual
            if wanted <= {" ".join(line.split()) for line in printed}:
                return True
        return False

    def fits(self, spots: Sequence[Spot], by_value: bool = True) -> Fits:
        """The steps that all of the spots fit together. Without `by_value`, in shape alone."""
        fits = {}
        for key in self.steps:
            if spots[0].kind == "stamp":
                found = self._fit_stamps(key, spots)
            else:
                found = [self._fit(key, spot, spots, by_value) for spot in spots]
            if None not in found and any(found):
                fits[key] = list(map(str, found))
        return fits

    def _fit(
        self, key: StepKey, spot: Spot, together: Sequence[Spot], by_value: bool
    ) -> str | None:
        result = self.steps[key]
        if spot.kind == "status":
            return self._fit_status(key, spot, together, by_value)
        if spot.kind == "ms":
            return name if (name := self.name(key, "ms")) in self.names else None
        value = result.observation.get(spot.row, spot.name)
        is_its_kind = bool(result.step.play) == (spot.kind == "counter")
        if value is None or not is_its_kind or (by_value and str(value) != spot.text):
            return None
        name = self.name(key, *([] if spot.row in (RUN, SUMMARY) else [spot.row]), spot.name)
        return name if name in self.names else ""

    def _fit_status(
        self, key: StepKey, spot: Spot, together: Sequence[Spot], by_value: bool
    ) -> str | None:
        """By the task's name, or else by its statuses on several nodes, if one task has those."""
        tasks = plays.group_by_task(self.steps[key].observation.tasks)
        printed = [each for each in together if (each.kind, each.name) == ("status", spot.name)]
        named = [each for each in tasks if names.slug(each[0].name) == names.slug(spot.name)]
        fitting = []
        for task in named or (tasks if len(printed) > 1 else []):
            if not by_value or all(plays.status_on(e.row, task) == e.text for e in printed):
                fitting.append(names.slug(task[0].name))
        is_unique = (
            len(fitting) == 1 and [names.slug(e[0].name) for e in tasks].count(fitting[0]) == 1
        )
        if not is_unique or fitting[0].isdecimal():
            return None
        return self.name(key, spot.row, "task", fitting[0])

    def _fit_stamps(self, key: StepKey, spots: Sequence[Spot]) -> list[str | None]:
        """A pair, before and after, fits a step that found the same: a change, or none."""
        result = self.steps[key]
        if len(spots) != 2 or not result.step.varies(spots[0].name):
            return [None]
        expect = result.step.expect
        since = expect.same_as if spots[0].text == spots[1].text else expect.differs_from
        if not since or (since.values and spots[0].name not in since.values):
            return [None]
        found: list[str | None] = []
        for step, spot in zip((since.step, result.step.id), spots, strict=True):
            node = spot.row or result.observation.nodes[0]
            name = f"{key.scenario}.{step}.{node}.{spot.name}"
            name += "" if "." in spot.text else ".seconds"
            found.append(name if name in self.names else None)
        return found

    def guess(self, spot: Spot, language: str) -> list[tuple[StepKey, str]]:
        """For a spot in a sentence: every marker of its kind that has its value."""
        numeral, found = numerals.read(spot.text, language), []
        for key, result in self.steps.items():
            if spot.kind in ("ms", "ratio"):
                is_adverb = numeral and numerals.ADVERB in numeral.forms
                found.append((key, self.name(key, "times" if is_adverb else spot.kind)))
                continue
            for row, values in result.observation.values.items():
                is_count = spot.kind == "word" and (row == SUMMARY or result.step.play)
                for name in [spot.name] if not is_count else ["drifted", "checked", "changed"]:
                    if numeral and values.get(name) == numeral.amount:
                        found.append(
                            (key, self.name(key, *([] if row == SUMMARY else [row]), name))
                        )
        return [(key, name) for key, name in found if name in self.names]
