"""`lab up` and `lab status`."""

import shlex

import click

from lab.base import processes, terminal
from lab.base.i18n import counted, t
from lab.base.limits import MAX_NODES
from lab.cli.base import Session, command
from lab.render import layout
from lab.stand import access, ssh
from lab.stand.lifecycle import Stand, locked_stand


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
    with locked_stand(session.stand) as stand:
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
