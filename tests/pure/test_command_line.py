import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib import metadata
from pathlib import Path

import pytest
from released import STORED
from support import in_a_terminal, screen_of, unavailable

from lab import __version__, cli
from lab.ansible import runner
from lab.core import assets
from lab.scenario import load


def test_help_starts_with_the_lessons_six_commands(offline):
    listed = [line.split()[0] for line in offline("--help").stdout.splitlines() if line[:2] == "  "]
    assert listed[:6] == ["drift", "converge", "idempotent", "check", "scale", "clean"]


def test_help_imports_nothing_heavy(offline):
    log = offline("--help", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.split()[-1] for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"docker", "paramiko", "ansible_runner", "pydantic", "rich", "yaml"}


@pytest.mark.parametrize(
    ("program", "module"), [("ansible", "adhoc"), ("ansible-playbook", "playbook")]
)
def test_our_launcher_is_ansibles_own_entry_point(program, module):
    (entry,) = metadata.entry_points(group="console_scripts", name=program)
    assert (entry.module, entry.attr) == (f"ansible.cli.{module}", "main")
    shown = subprocess.check_output([*runner.command(program), "--version"], text=True, timeout=60)
    assert shown.startswith(f"{program} [core")
    assert f"executable location = {Path(sys.executable).with_name(program)}" in shown


@pytest.mark.parametrize("language", ["en", "ru"])
def test_the_list_names_every_scenario_on_one_screen(offline, language):
    screen = offline("list", "--lang", language, env={"COLUMNS": "80"}).stdout
    assert len(screen.splitlines()) < 24
    assert max(map(len, screen.splitlines())) <= 80
    in_full = offline("list", "-v", "--lang", language).stdout
    for each in offline.json("list", "--lang", language)["scenarios"]:
        assert each["name"] in screen.replace(",", " ").split()
        assert each.get("topic", each["title"]) in screen
        assert each["title"] in in_full


def test_version(offline):
    assert offline("--version").stdout == f"cm-lab {__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ("drfit", "cli.no_command"),
        ("drift --nope", "cli.no_option"),
        ("drift now", "cli.extra"),
        ("drift --stand ../x", "cli.bad_stand"),
        ("up --nodes 101", "cli.need_number"),
        ("run", "cli.missing"),
        ("run convrege", "scenario.unknown_scenarios"),
        ("idempotent --keep", "cli.only_with"),
        ("idempotent --playbook none.yml", "files.missing"),
        ("idempotent --playbook a.yml -i hosts", "files.missing"),
        ("check --playbook a.yml --group db=node9", "play.bad_group"),
        ("play a.yml --vault-password-file none", "files.missing"),
        ("play a.yml --ask-vault-pass", "play.vault_no_terminal"),
        ("prove a.yml --skip all", "cli.need_choice"),
        ("prove a.yml --junit a.yml", "files.junit_over"),
        ("vault encrypt", "cli.use_exec"),
        ("ansible all", "cli.use_exec"),
        ("forward node1 http", "cli.need_number"),
        ("audit --probe uname", "probe.bad_option"),
        ("audit --baseline a.yml", "files.not_saved_by"),
        ("audit --save none/x.json", "files.bad_output"),
        ("audit --save a.yml", "files.save_over"),
        ("scale --nodes 3,x", "sweep.bad_sizes"),
        ("scale --plot x.pdf", "sweep.bad_plot"),
        ("exercise grade", "exercise.not_started"),
        ("lesson check a.yml", "lesson.no_markers"),
    ],
)
def test_bad_usage_is_exit_2_in_one_document_before_any_engine(offline, arguments, code):
    offline.write("a.yml", "- hosts: all\n")
    document = offline.json(*arguments.split(), "--lang", "ru", exit=2)
    assert (document["status"], document["error"]["code"]) == ("invalid", code)
    assert any("а" <= letter <= "я" for letter in document["error"]["message"])


def test_no_engine_is_one_short_message(offline):
    result = offline("drift", "--lang", "ru", exit=3)
    assert result.stderr.startswith("lab: стенд не поднялся: ")
    assert result.stderr.count("\n") <= 3
    assert offline.processes() == []
    assert list(offline.state.iterdir()) == []


@pytest.mark.parametrize(
    ("env", "code"),
    [
        ({"DOCKER_HOST": "", "DOCKER_CONTEXT": "no-such"}, "stand.unknown_context"),
        ({"DOCKER_HOST": "ssh://me@engine.invalid"}, "stand.remote_engine"),
        ({"DOCKER_HOST": "tcp://engine.invalid:2375"}, "stand.remote_engine"),
        ({"PATH": "/nonexistent"}, "stand.no_ssh"),
    ],
)
def test_an_unfit_machine_is_named(offline, env, code):
    assert offline.error("up", env=env, exit=3)["code"] == code


def test_a_missing_program_says_how_to_install_it(offline):
    error = offline.error("run", "terraform", env={"PATH": "/nonexistent"}, exit=3)
    assert "conda-forge" in error["message"]


def test_doctor_does_not_pass_without_an_engine(offline):
    checks = offline.json("doctor", exit=3)["checks"]
    assert [each["status"] for each in checks.values()] == ["ok", "ok", "failed", *["skipped"] * 6]


def test_a_state_folder_that_others_can_enter_is_refused(offline):
    offline.state.mkdir()
    offline.state.chmod(0o777)
    assert offline.error("up", exit=3)["code"] == "stand.unsafe_state_dir"


def test_native_windows_is_pointed_to_wsl(monkeypatch, capsys):
    monkeypatch.setattr(sys, "platform", "win32")
    assert cli.run(["drift"]) == 3
    assert "WSL2" in capsys.readouterr().err


@pytest.mark.parametrize("redirect", ["--json >/dev/full", ">/dev/full", ">/dev/full 2>&1"])
def test_output_that_cannot_be_written_is_not_taken_for_drift(offline, redirect):
    shell = replace(offline, command=("sh", "-c", f'"$@" {redirect}', "sh", *offline.command))
    hosts = offline.write("hosts.ini", "a\nb\n[all:vars]\nansible_connection=local\n")
    said = shell("audit", "-i", hosts, "--probe", "pid=echo $$", exit=3).stderr
    assert "2>&1" in redirect or "could not be written (No space left" in said


def test_init_overwrites_nothing_and_its_launchers_work_off_path(offline):
    offline.write("урок 1/demo/site.yml", "mine")
    document = offline.json("init", "урок 1", "--lang", "ru")
    folder = offline.cwd / "урок 1"
    assert document["kept"] == ["demo/site.yml"]
    assert (folder / "demo/site.yml").read_text() == "mine"
    assert "Аудит" in (folder / "drift-audit.md").read_text("utf-8")
    assert offline.json("init", "урок 1")["written"] == []

    env = offline.env | {"PATH": os.defpath}
    listed = subprocess.check_output(
        [folder / "lab-cm-concepts.sh", "list", "--json"], env=env, timeout=60
    )
    assert json.loads(listed)["scenarios"][0]["path"] == str(folder / "demo/scenarios/drift")
    usage = subprocess.check_output(
        [sys.executable, folder / "drift-report.py", "-h"], env=env, timeout=60
    )
    assert usage.startswith(b"Usage: lab audit")


def test_exercise_start_keeps_work_and_hints_come_in_order(offline):
    offline("exercise", "start", "layers", "work")
    answer = offline.write("work/group_vars/all.yml", "mine: 1\n")
    assert offline.json("exercise", "start", "layers", "work")["written"] == []
    assert answer.read_text() == "mine: 1\n"
    assert (
        offline.error("exercise", "start", "first-playbook", "work", exit=2)["code"]
        == "exercise.other"
    )
    left = [offline.json("exercise", "hint", cwd=answer.parent)["left"] for _ in range(4)]
    assert left == [2, 1, 0, 0]


@pytest.mark.parametrize(
    "other", ['{"format": "A4"}', '{"format": 1}', '{"format": 2}', "[1]", "the other kind"]
)
@pytest.mark.parametrize("kind", ["audit", "lesson"])
def test_save_replaces_no_file_but_its_own_kind(offline, kind, other):
    own, foreign = STORED / "baseline.json", STORED / "measurements.json"
    command = ["audit"]
    if kind == "lesson":
        own, foreign = foreign, own
        command = ["lesson", "check", STORED / "lesson.en.md"]
    text = foreign.read_text("utf-8") if other == "the other kind" else other
    path = offline.write("x.json", text)
    assert offline.error(*command, "--save", path, exit=2)["code"] == "files.save_over"
    assert path.read_text("utf-8") == text
    shutil.copy(own, path)
    assert offline.error(*command, "--save", path, exit=3)["code"] == "stand.no_engine"


def test_a_terminal_gets_colour_around_the_same_words(offline):
    offline.write("[red]a.md", "is <!-- lab: scale.script.ms --><!-- /lab -->")
    offline.write("m.json", (STORED / "measurements.json").read_text())
    command = ("lesson", "check", "[red]a.md", "--from", "m.json")
    piped = offline(*command, exit=1).stdout.rstrip()
    coloured = "\n".join(screen_of(in_a_terminal(offline, *command)))
    assert "\x1b[1;31mMISMATCH  Stale places: 1." in coloured
    plain = "\n".join(screen_of(in_a_terminal(offline, *command, NO_COLOR="1")))
    assert re.sub("\x1b.[0-9;]*m", "", coloured) == plain
    # The terminal also shows stderr, with its warning about an old save.
    assert plain.endswith(f"--save.\n{piped}")


def test_a_strangers_lesson_folder_above_us_is_not_trusted(offline, monkeypatch):
    if os.getuid():
        unavailable("NOT ROOT: this test gives a file to another user")
    offline("init", ".")
    (offline.cwd / "mine").mkdir()
    monkeypatch.chdir(offline.cwd / "mine")
    assert load.find("drift").folder == offline.cwd / "demo/scenarios/drift"
    shutil.chown(offline.cwd / assets.LAUNCHER, "nobody")
    assert load.find("drift").folder == assets.SHIPPED / "demo/scenarios/drift"


def test_a_scenario_runs_above_demo_only_in_a_lesson_folder(offline):
    folder = offline.cwd / "demo/week1/own"
    offline("new", folder)
    assert load.load(folder).places.workdir == folder
    offline("init", ".")
    assert load.load(folder).places.workdir == offline.cwd
