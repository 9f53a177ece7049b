"""Running a playbook on a stand and recording what happened. Nothing here judges.

trial = Trial(stand)
run = trial.play(invocation, seconds, Phase.SECOND, before=trial.snapshot())
"""

import shlex
import time
from collections.abc import Sequence
from dataclasses import dataclass, field

from lab.base import terminal
from lab.base.deadlines import stretched
from lab.base.i18n import t
from lab.base.parallel import in_parallel
from lab.facts.observation import SERVICE_MODULES, Observation, TaskResult
from lab.facts.secrets import Secrets
from lab.measure.ansible import on_stand
from lab.measure.ansible.on_stand import Invocation
from lab.measure.snapshot import compare, reading
from lab.measure.snapshot.reading import Snapshots
from lab.proof.damage.kinds import KINDS
from lab.proof.run import Damage, NodeReport, Phase, Run, tasks_of
from lab.stand import ssh
from lab.stand.boot import Kind, NoSystemd
from lab.stand.lifecycle import Stand
from lab.stand.names import hostname

COMMAND_SECONDS = 60
# They travel in one argument, which Linux caps at 128 KiB.
COMMANDS_AT_ONCE = 50
# A restarted sshd may take a moment to listen again.
LOGIN_SECONDS = 3


@dataclass
class Trial:
    stand: Stand
    stream: bool = False  # Show Ansible's own output.
    secrets: Secrets = field(default_factory=Secrets)
    ignore: Sequence[str] = ()  # Globs of paths whose changes do not count.
    # The lab's own scenarios fail and lock nodes on purpose, so nobody asks why.
    is_users_playbook: bool = True
    runs: list[Run] = field(default_factory=list)

    def snapshot(self) -> Snapshots:
        with terminal.activity(t("prove.snapshot")):
            return reading.take(self.stand)

    def play(
        self, invocation: Invocation, seconds: int, phase: Phase, before: Snapshots | None = None
    ) -> Run:
        """With `before`, the nodes are read again afterwards, and compared."""
        began = time.time()
        observation = on_stand.play(self.stand, invocation, self.secrets, seconds, self.stream)
        run = Run(phase, observation)
        self.runs.append(run)
        if self.is_users_playbook:
            self._examine(run, began)
        is_failed_set_up = phase is Phase.FIRST and observation.has_failed
        if before and not (observation.locked_out or is_failed_set_up):
            run.before, run.after = before, self.snapshot()
            if phase is not Phase.FIRST:  # That one may change whatever it likes.
                compare.remember_secret_files(before, run.after, tasks_of(self.runs), self.secrets)
                compare.add_changes(observation, before, run.after, self.ignore, self.secrets)
        return run

    def repair(self, invocation: Invocation, seconds: int, damage: Sequence[Damage]) -> Run:
        """Do the damage, then run the playbook over it."""
        commands: dict[str, list[str]] = {}
        paths: dict[str, list[str]] = {}
        # In reverse, a folder's files go before the folder.
        for each in sorted(damage, key=lambda each: each.target, reverse=True):
            kind = KINDS[each.kind]
            command = f"timeout {stretched(COMMAND_SECONDS)} {kind.command(each)}"
            commands.setdefault(each.node, []).append(command)
            paths.setdefault(each.node, []).append(kind.path_to_read(each))

        def do_damage(node: str) -> None:
            # The exit codes are not read: the snapshot shows what took effect.
            for start in range(0, len(commands[node]), COMMANDS_AT_ONCE):
                script = "\n".join(commands[node][start : start + COMMANDS_AT_ONCE])
                command = shlex.join(["sudo", "-n", "sh", "-c", script])
                self.stand.nodes[node].run(command, reading.SNAPSHOT_SECONDS)

        with self.stand.watched():
            in_parallel(do_damage, commands, self.stand.verify)
        damaged = reading.take(self.stand, only=paths)
        run = self.play(invocation, seconds, Phase.REPAIR)
        if not run.observation.locked_out:
            run.damage, run.before = list(damage), damaged
            run.after = reading.take(self.stand, only=paths)
        return run

    def find_packaged_files(self, node: str, paths: Sequence[str]) -> list[str]:
        """The paths that an installed package owns."""
        if not paths:
            return []
        command = shlex.join(["dpkg-query", "--search", *paths])
        lines = self.stand.nodes[node].run(command, COMMAND_SECONDS).stdout.splitlines()
        return [line.partition(": ")[2] for line in lines]

    def _examine(self, run: Run, began: float) -> None:
        """Ask the nodes and the engine for what Ansible's result does not say."""
        observation, containers = run.observation, self.stand.containers
        by_name = containers.find()
        addresses: list[str] = []
        for name, container in by_name.items():
            addresses += [name, hostname(name), container.name, container.address]
            is_light = container.kind is Kind.LIGHT
            run.nodes[name] = report = NodeReport(is_light, stand_addresses=addresses)
            if reason := container.fallback_reason:
                report.no_systemd = f"{reason}\n{NoSystemd(containers.platform, reason).hint}"
        if run.phase is Phase.DRY_RUN:  # It may fail on any server.
            return
        observation.locked_out = self._find_locked_nodes(observation)
        for name in observation.locked_out:
            run.nodes[name].sshd_settings = containers.sshd_settings(by_name[name]).splitlines()
        for name in containers.ran_out_of_memory(since=began) if observation.fatal_tasks else []:
            run.nodes.setdefault(name, NodeReport()).ran_out_of_memory = True
        for task in observation.tasks:
            if task.node not in self.stand.nodes or task.node in observation.locked_out:
                continue
            is_fatal = task in observation.fatal_tasks
            if is_fatal:
                listing = self.stand.nodes[task.node].run("ls /var/lib/apt/lists/*_Packages*", 10)
                run.nodes[task.node].lacks_package_index = listing.exit != 0
            # A service that has to be started again in a second run has died since the first.
            if is_fatal or (task.changed and run.phase is Phase.SECOND):
                self._add_journal(task)

    def _find_locked_nodes(self, observation: Observation) -> list[str]:
        """Try a new login wherever the play worked, as each user that it logged in as."""
        logins = set()
        for task in observation.tasks:
            if task.node in self.stand.nodes and (task.is_evaluated or task.status == "failed"):
                logins.add((task.node, task.login or ssh.USER))
        locked = set()

        def try_login(login: tuple[str, str]) -> None:
            node, user = login
            deadline = time.monotonic() + stretched(LOGIN_SECONDS)
            while not self.stand.nodes[node].accepts(user):
                if time.monotonic() > deadline:
                    locked.add(node)
                    return
                time.sleep(0.5)

        with self.stand.watched():
            in_parallel(try_login, logins, self.stand.verify)
        return sorted(locked)

    def _add_journal(self, task: TaskResult) -> None:
        """Ansible only says that a service did not start. The reason is in its journal."""
        if task.short_module not in SERVICE_MODULES or task.secret or not task.arguments:
            return
        unit = shlex.quote(f"--unit={task.arguments[-1].get('name')}")
        # systemd's own lines only repeat that it failed.
        command = f"sudo -n journalctl -q -n 40 {unit} | grep -v ' systemd\\[1]' | tail -n 3"
        lines = [task.message]
        for line in self.stand.nodes[task.node].run(command, COMMAND_SECONDS).stdout.splitlines():
            lines.append(line.partition("]: ")[2])
        task.unmasked = "\n".join(filter(None, dict.fromkeys(lines)))
        task.message = self.secrets.mask(task.unmasked)
