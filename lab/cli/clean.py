"""`lab clean`."""

from dataclasses import asdict

import click

from lab.base import terminal
from lab.base.i18n import t
from lab.cli.base import Session, command
from lab.stand import cleanup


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
