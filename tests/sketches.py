"""Made-up tasks, files and units for the tables about verdicts."""

from dataclasses import replace

from lab.core.observation import TaskResult
from lab.nodes.snapshot.reading import Entry
from lab.nodes.snapshot.units import Unit


def task(name, module="copy", status="changed", arguments=None, **more):
    result = TaskResult(name, name, "node1", status, module, f"p.yml:{name}", **more)
    return replace(result, changed=status == "changed", arguments=[arguments or {}])


def shell(name, command, **more):
    return task(name, "shell", arguments={"cmd": command}, **more)


def service(state, name="app", **more):
    return task(state, "service", arguments={"name": name, "state": state}, **more)


def file(text, mode=0o100644):
    return Entry(mode, "0:0", 1, 1, f"digest of {text}", text)


CONFIG, OTHER = task("config", notifies=["web : reload"]), task("other", status="ok")
HANDLER = task("reload", "service", answers_to=["reload"])
RESULT, LOOK = task("result", registers=["r"]), task("look", "stat", "ok", registers=["r"])
APP = Unit(("app.service",), is_active=True, has_process=True, enablement="disabled")
