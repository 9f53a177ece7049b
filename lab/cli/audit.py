"""`lab audit`."""

import getpass
import shlex
import sys
from pathlib import Path

import click

from lab.base import assets, terminal
from lab.base.errors import BadInput
from lab.base.i18n import t
from lab.base.limits import PROBE_SECONDS
from lab.base.saved import require_saveable, write_saved
from lab.cli.base import Session, command
from lab.facts.observation import Observation
from lab.features.audit import baseline
from lab.features.audit import screen as render
from lab.features.audit.report import Report
from lab.measure.ansible.readable import require_inventory
from lab.measure.probes import definition
from lab.measure.probes.batch import Batch
from lab.measure.probes.definition import Probes


def _probes(options: tuple[str, ...], files: tuple[Path, ...], on_stand: bool) -> Probes:
    if not (options or files):
        defaults = ["probes.txt", "audit-probes.txt"] if on_stand else ["audit-probes.txt"]
        # Only the shipped files: a plain audit must never run a command found in some folder.
        files = tuple(assets.SHIPPED / "demo" / name for name in defaults)
    probes: Probes = {}
    for path in files:
        found = definition.from_file(path)
        for name in found.keys() & probes.keys():
            raise BadInput("probe.twice", name=name)
        probes |= found
    probes = definition.from_options(list(options), probes)
    definition.require_within_limits(probes)
    return probes


def _read_stand(name: str, batch: Batch, become: bool) -> Observation:
    from lab.stand.lifecycle import Stand

    stand = Stand(name)
    stand.attach()
    lost = stand.losses()

    def drop_lost() -> None:
        """A node paused in mid-answer would otherwise hold the report until its deadline."""
        lost.update(stand.losses())
        for node in lost:
            stand.nodes[node].close()

    return batch.read(stand.nodes, watch=drop_lost, become=become, lost=lost)


@command("audit")
@click.option(
    "-i", "--inventory", "inventories", metavar="INVENTORY", multiple=True, help="inventory"
)
@click.option("-l", "--limit", metavar="PATTERN", help="limit")
@click.option("-b", "--become", is_flag=True, help="become")
@click.option("-K", "--ask-become-pass", is_flag=True, help="ask_become_pass")
@click.option("--probe", "options", metavar="NAME=COMMAND", multiple=True, help="probe")
@click.option("--probes", "files", metavar="FILE", type=Path, multiple=True, help="probes")
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.IntRange(1, 600),
    default=PROBE_SECONDS,
    help="probe_timeout",
)
@click.option(
    "--format", "form", type=click.Choice(["text", "markdown"]), default="text", help="format"
)
@click.option("--save", metavar="FILE", type=Path, help="save")
@click.option("--baseline", "earlier", metavar="FILE", type=Path, help="baseline")
def audit_command(
    session: Session,
    inventories: tuple[str, ...],
    limit: str | None,
    become: bool,
    ask_become_pass: bool,
    options: tuple[str, ...],
    files: tuple[Path, ...],
    timeout: int,
    form: str,
    save: Path | None,
    earlier: Path | None,
) -> str:
    if not inventories and (limit or ask_become_pass):
        raise BadInput("cli.only_with", name="--limit" if limit else "-K", other="-i")
    batch = Batch(_probes(options, files, on_stand=not inventories), timeout)
    saved = baseline.load(earlier) if earlier else None
    if save:
        require_saveable(save)
    if inventories:
        from lab.features.audit import servers

        for source in inventories:
            require_inventory(source)
        if ask_become_pass and not sys.stdin.isatty():
            raise BadInput("audit.no_terminal")
        password = getpass.getpass(t("audit.password")) if ask_become_pass else None
        with terminal.activity(t("audit.reading")):
            seen = servers.read(
                batch, session.stand, inventories, limit, become, password, session.verbose
            )
    else:
        with terminal.activity(t("audit.reading")):
            seen = _read_stand(session.stand, batch, become)
    if len(seen.nodes) < 2:
        raise BadInput("audit.too_few", count=len(seen.nodes))

    moved = baseline.compare(saved, seen, batch.probes, earlier) if saved and earlier else None
    report = Report(seen, batch.probes, shlex.join(["lab", *session.arguments]), moved)
    session.document |= report.as_json()
    session.show(
        render.as_markdown(report) if form == "markdown" else render.text(report, terminal.width())
    )
    if save:
        write_saved(save, session.as_json(report.status))
    return report.status
