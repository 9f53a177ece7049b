"""The node image, built when its sources change."""

import hashlib
import io
import os
import tarfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lab.base import terminal
from lab.base.assets import SHIPPED
from lab.base.deadlines import stretched
from lab.base.errors import CannotMeasure
from lab.base.files import read_text, read_tree
from lab.base.i18n import t
from lab.stand import base_image, engine, proxy, streams
from lab.stand.base_image import BOOTSTRAP, IMAGE_LABEL
from lab.stand.engine import CONFLICT, NOT_FOUND, EngineRefused, engine_errors

if TYPE_CHECKING:
    from docker import APIClient


def _node_sources() -> dict[str, str]:
    sources = {"Dockerfile": read_text(SHIPPED / "Dockerfile").unix_text}
    for name in read_tree(SHIPPED / "stand"):
        sources[f"stand/{name}"] = read_text(SHIPPED / "stand" / name).unix_text
    del sources[BOOTSTRAP]
    return sources


def _tag(repository: str, base: str, sources: dict[str, str]) -> str:
    return f"{repository}:{hashlib.sha256(repr((base, sources)).encode()).hexdigest()[:12]}"


def node_tag() -> str:
    """The same on every machine, so that an image saved by an instructor is found."""
    return _tag("cm-lab-node", os.environ.get("LAB_BASE_IMAGE", ""), _node_sources())


def ensure(api: "APIClient", scratch: Path, addition: Path | None = None) -> str:
    """The tag to start nodes from. `addition` is a scenario's folder to build on the node image."""
    tag = node_tag()
    if not engine.has_image(api, tag):
        as_podman_saves_it = f"localhost/{tag}"
        if engine.has_image(api, as_podman_saves_it):
            tag = as_podman_saves_it
        else:
            _build(api, tag, base_image.ensure(api, scratch), _node_sources())
    if addition:
        sources = {name: read_text(addition / name).unix_text for name in read_tree(addition)}
        base, tag = tag, _tag("cm-lab-scenario", tag, sources)
        if not engine.has_image(api, tag):
            _build(api, tag, base, sources)
    return tag


def _build(api: "APIClient", tag: str, base: str, sources: dict[str, str]) -> None:
    terminal.note(t("stand.building", image=tag))
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as archive:
        for name, text in sources.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    arguments = {"BASE": base, **proxy.build_variables(os.environ, engine.is_in_a_vm(api))}
    engine.forget_credentials(api)
    try:
        streams.follow(
            lambda: api.build(
                fileobj=io.BytesIO(context.getvalue()),
                custom_context=True,
                tag=tag,
                buildargs=arguments,
                labels={IMAGE_LABEL: "node"},
                network_mode="host",  # A container network may have no way out.
                rm=True,
                forcerm=True,
                decode=True,
                timeout=stretched(streams.MOST_SECONDS),
            )
        )
    except EngineRefused as error:
        if error.key == "stand.engine_disk_full":
            raise
        raise CannotMeasure(
            "stand.build_failed", error.detail, tag=tag, program=engine.program(api)
        ) from error


def remove_all(api: "APIClient") -> tuple[list[str], list[str]]:
    """Returns the tags removed, and those kept because a container or an image needs them."""
    with engine_errors():
        images: list[Any] = api.images(filters={"label": IMAGE_LABEL})
    removed: list[str] = []
    kept: list[str] = []
    # Newest first, so that an image goes before its base.
    for image in sorted(images, key=lambda image: -image["Created"]):
        for tag in image["RepoTags"] or []:
            # A user's own image inherits the label when it is built on ours.
            if not tag.rpartition("/")[2].startswith("cm-lab-"):
                continue
            with engine_errors(CONFLICT, NOT_FOUND):
                api.remove_image(tag)
                removed.append(tag)
                continue
            kept.append(tag)
    return removed, kept
