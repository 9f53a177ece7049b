"""What pip would install on students' machines. The wheel tests ask PyPI."""

import ast
import re
import subprocess
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
# num2words needs it. It is one Python file, which pip packs with no compiler.
WITHOUT_A_WHEEL = "docopt"


def resolve(python, platform, *options):
    command = [Path(sys.executable).with_name("uv"), "pip", "compile", "pyproject.toml"]
    target = [f"--python={sys.executable}", f"--python-version={python}"]
    quiet = ["--quiet", "--no-header", "--no-annotate"]
    argv = [*command, *target, f"--python-platform={platform}", *quiet, *options]
    return subprocess.check_output(argv, cwd=ROOT, text=True, timeout=300).split()


@pytest.mark.slow
@pytest.mark.parametrize(
    "platform",
    [
        *("x86_64-apple-darwin", "aarch64-apple-darwin"),
        *("x86_64-manylinux_2_35", "aarch64-manylinux_2_35"),
    ],
)
@pytest.mark.parametrize("python", ["3.11", "3.15"])
def test_what_pip_would_choose_has_wheels(python, platform):
    # pip takes the newest release even without a wheel, so the two answers must be the same.
    options = ["--extra=plot", "--constraint=constraints.txt"]
    newest = resolve(python, platform, *options)
    wheels_only = ["--only-binary=:all:", f"--no-binary={WITHOUT_A_WHEEL}"]
    assert resolve(python, platform, *options, *wheels_only) == newest
    assert any(each.startswith("ansible-core==2.19.") for each in newest) == (python == "3.11")


def test_everything_that_we_import_is_declared():
    declared = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["plot"]
    names = {canonicalize_name(Requirement(each).name) for each in declared}
    imported = set()
    for path in (ROOT / "lab").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {each.name.partition(".")[0] for each in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    packages = metadata.packages_distributions()
    foreign = imported - sys.stdlib_module_names - {"lab"}
    assert {canonicalize_name(packages[module][0]) for module in foreign} - names == set()


def test_a_python_without_venv_is_told_what_to_install(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['ensurepip'] = None")
    ended = subprocess.run(
        ["make", "demo", f"PYTHON=PYTHONPATH={tmp_path} {sys.executable}", f"VENV={tmp_path}/v"],
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert (ended.returncode, "apt install python3-venv" in ended.stderr) == (2, True)
    assert not (tmp_path / "v").exists()


def test_the_pins_are_the_oldest_and_the_newest_accepted_ansible_core():
    pins = re.findall(r"^ansible-core==2\.(\d+)", (ROOT / "constraints.txt").read_text(), re.M)
    assert f"ansible-core>=2.{pins[0]},<2.{int(pins[1]) + 1}" in PROJECT["dependencies"]
