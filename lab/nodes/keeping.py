"""--keep: a temporary stand that is left running, for a look inside."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from lab.core import terminal
from lab.core.i18n import t
from lab.core.session import Session
from lab.nodes.stand import Stand, temporary_stand


class NamesKeptStand(Protocol):
    kept_stand: str | None


@contextmanager
def keepable_stand(session: Session, keep: bool, result: NamesKeptStand) -> Iterator[Stand]:
    with temporary_stand(session.stand, keep) as stand:
        try:
            yield stand
        finally:
            if keep and stand.nodes:
                result.kept_stand = stand.name
                terminal.note(t("proof.kept", name=stand.name, node=next(iter(stand.nodes))))
