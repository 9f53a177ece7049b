"""The five things that a step can do. Each measures, and none is told what is expected."""

import os
import shlex
import tempfile
import time
from pathlib import Path

from lab.base import processes
from lab.base.errors import BadInput
from lab.base.files import read_text
from lab.base.parallel import in_parallel
from lab.facts import drift
from lab.facts.observation import RUN, SUMMARY, Observation, Value
from lab.measure import snapshot
from lab.measure.ansible import on_stand
from lab.measure.ansible.readable import require_inventory, require_playbook
from lab.measure.probes.batch import Batch
from lab.measure.probes.definition import Probes
from lab.scenario.load import Scenario
from lab.scenario.model import ALL, WORK_PREFIX, Fresh, Local, Play, Probe
from lab.stand.folder import TEMPORARY
from lab.stand.lifecycle import Stand
from lab.stand.ssh import Output


class Actions:
    def __init__(self, stand: Stand, scenario: Scenario, stream: bool) -> None:
        self.stand = stand
        self.scenario = scenario
        self.stream = stream
        self._nodes_are_blank = True

    def _shown(self, path: Path) -> str:
        home = self.scenario.home
        return str(path.relative_to(home) if path.is_relative_to(home) else path)

    def _existing(self, name: str) -> Path:
        if name.startswith(WORK_PREFIX):
            return self.stand.folder.work / name.removeprefix(WORK_PREFIX)
        path = self.scenario.file(name)
        if not path.exists():  # Only a student's answer can lack a file: the rest was validated.
            raise BadInput("files.missing", path=path)
        return path

    def fresh(self, action: Fresh) -> Observation:
        image = self.scenario.definition.image
        start = self.stand.grow if action.keep else self.stand.reset
        began = time.monotonic()
        start(action.nodes, self.scenario.file(image) if image else None)
        self._nodes_are_blank = not action.keep
        command = "lab up" if action.nodes == 3 else f"lab up --nodes {action.nodes}"
        return Observation(
            {RUN: {"nodes": len(self.stand.nodes)}},
            [],
            time.monotonic() - began,
            # `lab up` knows only the standard image, and would reset the wrong stand.
            []
            if image or TEMPORARY in self.stand.name
            else [command if action.keep else f"lab clean && {command}"],
        )

    def shell(self, commands: dict[str, str], seconds: int) -> Observation:
        self._nodes_are_blank = False
        by_node = {
            node: command.strip()
            for node in self.stand.nodes
            if (command := commands.get(node) or commands.get(ALL))
        }
        began = time.monotonic()
        with self.stand.watched():
            outputs = in_parallel(
                lambda node: self.stand.nodes[node].run(by_node[node], seconds),
                by_node,
                self.stand.verify,
            )
        observation = _of_outputs(dict(zip(by_node, outputs, strict=True)), began)
        for command in dict.fromkeys(by_node.values()):
            nodes = [node for node in by_node if by_node[node] == command]
            observation.commands.append(_over_ssh(nodes, command))
        return observation

    def play(self, action: Play, seconds: int) -> Observation:
        arguments = []
        for inventory in map(self._existing, action.inventory):
            require_inventory(str(inventory))
            arguments += ["-i", self._shown(inventory)]
        playbook = self._existing(action.playbook)
        require_playbook(playbook)
        arguments += [self._shown(playbook), *action.args]
        before = snapshot.take(self.stand) if action.snapshot else None
        observation = on_stand.play(
            self.stand,
            arguments,
            self.scenario.home,
            seconds=seconds,
            # On blank nodes a diff tells nothing, and would be charged to Ansible in a timing.
            diffs=not self._nodes_are_blank,
            stream=self.stream,
        )
        self._nodes_are_blank = False
        if before:
            on_stand.record_changes(observation, before, snapshot.take(self.stand), action.ignore)
        return observation

    def probe(self, action: Probe, probes: Probes) -> Observation:
        nodes = {name: self.stand.nodes[name] for name in action.nodes or self.stand.nodes}
        with self.stand.watched():
            observation = Batch(probes).read(nodes, watch=self.stand.verify)
        observation.values[SUMMARY] = drift.summarise(drift.states(observation))
        if action.file and len(nodes) == len(self.stand.nodes) > 1:
            shown = self._shown(self.scenario.file(action.file))
            observation.commands.append(f"lab audit --probes {shlex.quote(shown)}")
            probes = {name: probes[name] for name in action.read}
        observation.commands += [_over_ssh(list(nodes), each.command) for each in probes.values()]
        return observation

    def local(self, action: Local, seconds: int) -> Observation:
        self._nodes_are_blank = False
        if action.script:
            cwd, script = self.scenario.home, self._existing(action.script)
            interpreter, runnable = self._runnable(script)
            arguments = action.args or list(self.stand.nodes)
            argv = [*interpreter, str(runnable), *arguments]
            shown = shlex.join([*interpreter, self._shown(script), *arguments])
        else:
            cwd, shown = self.scenario.folder, (action.run or "").strip()
            argv = ["sh", "-c", shown]
            if cwd != self.scenario.home:
                shown = f"(cd {shlex.quote(self._shown(cwd))} && {shown})"
        with self.stand.watched():
            began = time.monotonic()
            output = processes.run(argv, cwd, self.stand.environment(), seconds, self.stand.verify)
            observation = _of_outputs({RUN: output}, began)
        observation.commands = [shown]
        return observation

    def _runnable(self, script: Path) -> tuple[list[str], Path]:
        """Its interpreter, and a clean copy if it was saved on Windows. No mode bit is needed."""
        source = read_text(script)
        first_line = source.unix_text.partition("\n")[0]
        words = first_line[2:].split() if first_line.startswith("#!") else []
        words = words[1:] if words and os.path.basename(words[0]) == "env" else words  # noqa: PTH119
        interpreter = [word.removeprefix("/bin/") for word in words] or ["sh"]
        if source.raw != source.unix_text.encode():
            # Among links to its neighbours, which it may find through its own path.
            mirror = Path(tempfile.mkdtemp(dir=self.stand.folder.path))
            for neighbour in set(script.parent.iterdir()) - {script}:
                (mirror / neighbour.name).symlink_to(neighbour)
            script = mirror / script.name
            script.write_bytes(source.unix_text.encode())
        return interpreter, script


def _of_outputs(outputs: dict[str, Output], began: float) -> Observation:
    observation = Observation({}, [row for row in outputs if row != RUN], time.monotonic() - began)
    for row, output in outputs.items():
        values: dict[str, Value] = {"exit": output.exit, "output": output.stdout.strip()}
        observation.values[row] = values
        if output.exit:
            observation.problems[row] = {"exit": (output.stderr or output.stdout).strip()[-2000:]}
    return observation


def _over_ssh(nodes: list[str], command: str) -> str:
    # Double quotes read better around a command that holds single ones, where they are safe.
    plain = "'" in command and not set(command) & set('"$`\\!')
    quoted = f'"{command}"' if plain else shlex.quote(command)
    if len(nodes) == 1:
        return f"lab ssh {nodes[0]} {quoted}"
    return f"for n in {' '.join(nodes)}; do lab ssh $n {quoted}; done"
