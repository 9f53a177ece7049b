"""The syntax check of an answer's playbook."""

import yaml

from lab.ansible import console, on_stand
from lab.ansible.on_stand import Invocation
from lab.ansible.plugins import built_ins
from lab.ansible.readable import require_playbook
from lab.core.secrets import Secrets
from lab.nodes import access
from lab.nodes.stand import Stand
from lab.playbook.ansible_cfg import Settings
from lab.scenario.actions.play import PlayAction
from lab.scenario.load import Scenario

SECONDS = 60


def _first_play(scenario: Scenario) -> PlayAction | None:
    plays = [step.play for step in scenario.definition.steps if step.play]
    return next((play for play in plays if play.uses_answer), None)


def is_yaml(scenario: Scenario) -> bool:
    if play := _first_play(scenario):
        playbook = scenario.places.file(play.playbook)
        require_playbook(playbook)
        try:
            list(yaml.parse(playbook.read_bytes()))
        except yaml.YAMLError:
            return False
    return True


def find_error(stand: Stand, scenario: Scenario, config: Settings, timeout: int | None) -> str:
    play, places = _first_play(scenario), scenario.places
    if not play:
        return ""
    playbook = places.file(play.playbook)
    require_playbook(playbook)
    variables = {built_ins.VARIABLE: "yes"}
    if config.sections:
        variables["ANSIBLE_CONFIG"] = str(
            access.write_project_config(stand.folder, config.sections)
        )
    arguments = ["--syntax-check", places.shown(playbook), *play.args]
    check, secrets = Invocation(arguments, places.workdir, variables), Secrets()
    if stand.nodes:  # The check takes the Ansible that stands by for the first play.
        on_stand.warm_up(stand, check)
    run = on_stand.run(stand, check, secrets, timeout or SECONDS)
    secrets.add_notes(run.notes)
    error = console.extract_errors(console.text_outside_tasks(run.events))
    return secrets.mask(error) if run.exit else ""
