"""The course: every answer of every exercise, replayed, and what each exercise has to have."""

import re
from xml.etree import ElementTree

import pytest
import yaml
from answers import (
    DATA,
    EXAM,
    EXERCISES,
    REPAIRS,
    SCENARIOS,
    find,
    list_own_answers,
    read_advice,
    replay_grade,
)
from support import too_wide

from lab.core import i18n
from lab.homework import authoring, exercise, progress, trying
from lab.homework.mutation import allowed, solution
from lab.homework.report import make_grade
from lab.render import markdown
from lab.scenario import load
from lab.scenario.commands import EXPERIMENTS


def test_every_exercise_is_covered_and_no_recording_is_left_over():
    assert [each.name for each in load.listed("exercises")] == EXERCISES
    names = set(EXPERIMENTS)
    for name in SCENARIOS:
        names.update(list_own_answers(name))
    assert {path.stem for path in DATA.iterdir()} == names


@pytest.mark.parametrize("name", SCENARIOS)
def test_it_passes_its_own_test_and_each_wrong_answer_ends_on_its_mistake(
    in_process, monkeypatch, name
):
    jobs = list_own_answers(name)
    for recording, job in jobs.items():
        report = replay_grade(recording, in_process / recording, monkeypatch)
        job.grade = make_grade(report.outcome)
        if job.settings.last_step and job.grade.causes:
            failure = ElementTree.fromstring(report.junit("")).find("testcase[failure]")
            assert failure.get("name") == job.settings.last_step, job.grade.cause
            words = read_advice(name)[job.name.removeprefix("wrong/")]
            assert words in " ".join(job.grade.cause.rpartition("\n\n")[2].split()), job.grade.cause
            assert too_wide(report.lines(80), in_process / recording) == []
    cases = authoring.judge(find(name), list(jobs.values())).cases
    assert [f"{case.name}: {case.words}" for case in cases if not case.holds] == []


@pytest.mark.parametrize(
    ("recording", "finding"),
    [
        ("config.starter", "The lab's check found: none   <- expected node1 node2"),
        ("config.wrong-root-wrong-section", "is not met.\nAnsible does not find become"),
        ("adopt.wrong-calm-zero-discount-everywhere", ", as before\n"),
    ],
)
def test_a_finding_says_what_its_value_is(in_process, monkeypatch, recording, finding):
    report = replay_grade(recording, in_process / recording, monkeypatch)
    assert finding in make_grade(report.outcome).cause


def test_a_play_that_limit_leaves_no_host_is_not_said_to_be_empty(in_process, monkeypatch):
    report = replay_grade("packages.starter", in_process / "answer", monkeypatch)
    assert "there are none yet" in make_grade(report.outcome).cause
    for step in report.outcome.run.steps:
        step.observation.left_out = ["web"]
    assert "No task ran on any node." in "\n".join(report.explain(80))


@pytest.mark.parametrize("name", SCENARIOS)
def test_each_allowed_change_is_one_that_the_lab_makes(name):
    changes = solution.read(find(name))[0].changes
    assert allowed.read(find(name).folder).keys() < {change.name for change in changes}


@pytest.mark.parametrize("name", EXERCISES)
def test_it_has_all_its_parts_in_both_languages(name):
    scenario, section = find(name), exercise.section(find(name))
    answers = [job.name for job in list_own_answers(name).values()]
    assert answers[:3] == ["starter", "solution", "also-right"]
    assert len(answers) >= 6
    assert any("hard-coded" in each for each in answers)
    assert len(section.hints) == 3
    for language in i18n.LANGUAGES:
        with i18n.speaking(language):
            assert ("```" in str(section.task)) or name in REPAIRS
            assert too_wide(markdown.reflow(progress.write_task(scenario), 80)) == []
    with i18n.speaking("ru"):
        starter = exercise.translate(scenario, exercise.read_starter(scenario))
    for path, content in starter.items():
        if path.endswith("site.yml") and name != "broken-playbook":
            assert yaml.safe_load(content)
        if path.endswith("site.yml"):
            titles = re.findall(r"- name: (.*)", content.decode())
            assert [each for each in titles if not re.search("[а-я]", each)] == []


@pytest.mark.parametrize("name", EXAM)
def test_an_exams_task_has_the_same_fleet_a_reboot_and_exercises_to_take_again(name):
    scenario = find(name)
    first_steps = [trying.plan(find(task)).scenario.definition.steps for task in (name, EXAM[0])]
    assert [step.action for step in first_steps[0]] == [step.action for step in first_steps[1]]
    assert scenario.image == find(EXAM[0]).image
    assert any(step.fresh and step.fresh.restart for step in scenario.definition.steps)
    section = exercise.section(scenario)
    assert section.revise
    assert set(section.revise) <= set(EXERCISES)
    assert f"{name}.also-right" in list_own_answers(name)
    assert len(list_own_answers(name)) >= 4
    assert sum(step.points for step in scenario.definition.graded_steps) == 10
    for step in scenario.definition.graded_steps:
        # A playbook that does nothing runs, and is idempotent.
        assert not (step.expect.claims and step.points), step.id
    for task in (section.task.en, section.task.ru):
        assert "```yaml" not in task
        assert too_wide(markdown.reflow(task, 80)) == []
    assert re.findall(r"(?m)^\d+\.", section.task.en) == re.findall(r"(?m)^\d+\.", section.task.ru)
