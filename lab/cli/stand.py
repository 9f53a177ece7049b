"""Using the stand freely: up, status, ssh, clean."""

import os
import shlex
import signal
import sys
from dataclasses import asdict

import click

from lab import processes, ssh, terminal
from lab.cli.base import Command, Session, command
from lab.i18n import counted, t
from lab.limits import MAX_NODES, PLAY_SECONDS
from lab.render import layout
from lab.stand import access, cleanup
from lab.stand.lifecycle import Stand, held


def _describe(session: Session, stand: Stand) -> None:
    found = stand.attach()
    session.document |= {
        "stand": stand.name,
        "environment": access.variables(stand.folder),
        "nodes": [
            {
                "name": name,
                "state": each.state,
                "address": ssh.ADDRESS,
                "port": each.port or None,
                "user": ssh.USER,
                "container": f"{stand.name}-{name}",
            }
            for name, each in found.items()
        ],
    }
    rows = [t("stand.columns").split("|")]
    for name, each in found.items():
        address = f"{ssh.USER}@{ssh.ADDRESS}:{each.port}" if each.port else "-"
        rows.append([name, each.state, address, f"{stand.name}-{name}"])
    is_whole = all(each.state == "running" for each in found.values())
    hint = t("stand.reach" if is_whole else "stand.revive", option=session.stand_option)
    title = t("stand.title", name=stand.name, nodes=counted("result.nodes", len(found)))
    session.show([terminal.Styled(title, "bold"), *layout.columns(rows), "", *hint.splitlines()])


@command("up")
@click.option("--nodes", metavar="N", type=click.IntRange(1, MAX_NODES), help="nodes")
def up_command(session: Session, nodes: int | None) -> str:
    with held(session.stand) as stand:
        with terminal.activity(t("stand.starting")):
            stand.grow(nodes)
        _describe(session, stand)
    return "ok"


@command("status")
@click.option("--env", "as_shell", is_flag=True, help="env")
def status_command(session: Session, as_shell: bool) -> str:
    stand = Stand(session.stand)
    if not stand.containers.find() and not as_shell:
        session.document |= {"stand": stand.name, "nodes": []}
        session.show([t("stand.not_up", name=stand.name)])
    elif as_shell and not session.json:
        stand.attach()
        exports = access.variables(stand.folder).items()
        session.show(f"export {name}={shlex.quote(value)}" for name, value in exports)
        session.show([f'export PATH={shlex.quote(processes.scripts_folder())}:"$PATH"'])
    else:
        _describe(session, stand)
    return "ok"


class _LikeSsh(Command):
    """Our options may stand before or right after NODE; from CMD's first word on, all is CMD's."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = 0
        for index, word in enumerate(args):
            if word == "--":
                break
            is_value = index > 0 and args[index - 1] in ("--lang", "--stand")
            words += not (word.startswith("-") or is_value)
            if words == 2:
                return super().parse_args(ctx, [*args[:index], "--", *args[index:]])
        return super().parse_args(ctx, args)


@command("ssh", cls=_LikeSsh)
@click.argument("name", metavar="NODE")
@click.argument("words", metavar="[CMD]...", nargs=-1)
def ssh_command(session: Session, name: str, words: tuple[str, ...]) -> str:
    stand = Stand(session.stand)
    stand.attach()
    node = stand.node(name)
    if loss := stand.losses().get(name):
        raise loss
    # One word is a shell command; several are a program and its arguments, kept apart.
    remote = words[0] if len(words) == 1 else shlex.join(words)
    if session.json:
        if not remote:
            raise click.UsageError("", click.get_current_context())
        output = node.run(remote, PLAY_SECONDS)
        session.document |= {"node": name, **asdict(output)}
        session.exit_code = output.exit
        return "ok"
    node.connect()  # ssh's own failure would be exit 255, which reads as the command's.
    node.close()
    # No shared master: a lab command in another terminal would close it under the user.
    argv = [
        "ssh",
        "-F",
        str(stand.folder.ssh_config),
        "-o",
        "ControlPath=none",
        "-o",
        "LogLevel=ERROR",
    ]
    argv += ["-t"] if sys.stdin.isatty() and sys.stdout.isatty() else []
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    return os.execv(processes.require_ssh(), [*argv, "--", name, *([remote] if remote else [])])


@command("clean")
@click.option("--all", "everything", is_flag=True, help="all")
@click.option("--images", is_flag=True, help="images")
def clean_command(session: Session, everything: bool, images: bool) -> str:
    with terminal.activity(t("stand.cleaning")):
        removed = cleanup.clean(session.stand, everything, images)
    session.document["removed"] = asdict(removed)
    stands = ", ".join(f"{name}-*" for name in removed.stands or [session.stand])
    lines = [t("stand.cleaned" if removed.stands else "stand.nothing_to_clean", stands=stands)]
    if removed.networks_in_use:
        lines = [t("stand.network_in_use", networks=", ".join(removed.networks_in_use))]
    if removed.stands:
        amounts = {
            kind: len(getattr(removed, kind)) for kind in ("containers", "networks", "folders")
        }
        lines.append(t("stand.cleaned_counts", processes=removed.processes, **amounts))
    if removed.images:
        lines.append(t("stand.images_removed", images=", ".join(removed.images)))
    if removed.images_in_use:
        lines.append(t("stand.images_in_use", images=", ".join(removed.images_in_use)))
    if removed.busy:
        lines.append(t("stand.left_busy", stands=", ".join(removed.busy)))
    session.show(lines)
    return "unmeasured" if removed.networks_in_use or (removed.busy and everything) else "ok"
