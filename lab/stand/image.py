"""The node image, built when its sources change, and the base that it is built on."""

import hashlib
import io
import os
import shutil
import tarfile
import time
from collections import deque
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lab.base import processes, terminal
from lab.base.assets import SHIPPED
from lab.base.errors import CannotMeasure
from lab.base.files import read_text, read_tree
from lab.base.i18n import t
from lab.base.parallel import in_parallel
from lab.stand.containers import CONFLICT, NOT_FOUND
from lab.stand.engine import EngineRefused, engine_errors, forget_credentials

if TYPE_CHECKING:
    from docker import APIClient

IMAGE_LABEL = "cm-lab.image"
REGISTRY_BASE = "debian:bookworm-slim"
OWN_BASE = "cm-lab-base:bookworm"
BOOTSTRAP = "stand/bootstrap-base.sh"
BUILD_SECONDS = 1200
PULL_SILENCE_SECONDS = 45


def _node_sources() -> dict[str, str]:
    names = ["Dockerfile", *(f"stand/{name}" for name in read_tree(SHIPPED / "stand"))]
    return {name: read_text(SHIPPED / name).unix_text for name in names if name != BOOTSTRAP}


def _tag(repository: str, base: str, sources: dict[str, str]) -> str:
    return f"{repository}:{hashlib.sha256(repr((base, sources)).encode()).hexdigest()[:12]}"


def node_tag() -> str:
    """The same on every machine, so that an image saved by an instructor is found."""
    return _tag("cm-lab-node", os.environ.get("LAB_BASE_IMAGE", ""), _node_sources())


def ensure(api: "APIClient", scratch: Path, addition: Path | None = None) -> str:
    """The tag to start nodes from. `addition` is a scenario's folder to build on the node image."""
    tag = node_tag()
    if not _exists(api, tag):
        _build(api, tag, base_image(api, scratch), _node_sources())
    if addition:
        sources = {name: read_text(addition / name).unix_text for name in read_tree(addition)}
        base, tag = tag, _tag("cm-lab-scenario", tag, sources)
        if not _exists(api, tag):
            _build(api, tag, base, sources)
    return tag


def _exists(api: "APIClient", tag: str) -> bool:
    with engine_errors(NOT_FOUND):
        return bool(api.inspect_image(tag))  # type: ignore[no-untyped-call]
    return False


def base_image(api: "APIClient", scratch: Path) -> str:
    named = os.environ.get("LAB_BASE_IMAGE")
    for tag in [named] if named else [REGISTRY_BASE, OWN_BASE]:
        if _exists(api, tag):
            return tag
    try:
        _pull(api, named or REGISTRY_BASE)
    except EngineRefused as error:
        if error.key == "stand.engine_disk_full":
            raise
        if named:
            raise CannotMeasure("stand.no_named_base", error.detail, image=named) from error
        if not shutil.which("mmdebstrap"):
            raise CannotMeasure("stand.no_base", tag=node_tag()) from error
        _bootstrap(api, scratch)
        return OWN_BASE
    return named or REGISTRY_BASE


def _pull(api: "APIClient", tag: str) -> None:
    terminal.note(t("stand.pulling", image=tag))
    try:
        _follow(lambda: api.pull(tag, stream=True, decode=True), PULL_SILENCE_SECONDS)
    except EngineRefused as error:
        if "credential" not in error.detail.lower():
            raise
        forget_credentials(api)
        _follow(lambda: api.pull(tag, stream=True, decode=True), PULL_SILENCE_SECONDS)


def _bootstrap(api: "APIClient", scratch: Path) -> None:
    terminal.note(t("stand.bootstrapping"))
    archive = scratch / "base.tar"
    script = SHIPPED / BOOTSTRAP
    environment = processes.clean_environment(scratch)
    # Without root, mmdebstrap works as a sub-user, who cannot enter our private folder. On a
    # signal it must unmount and remove its tree, so it is not marked to be killed either.
    environment["TMPDIR"] = "/var/tmp"
    del environment[processes.OWNER_VARIABLE]
    try:
        result = processes.run(
            ["sh", str(script), str(archive)], scratch, environment, BUILD_SECONDS
        )
        if result.exit:
            detail = "\n".join(result.stderr.splitlines()[-8:])
            raise CannotMeasure("stand.bootstrap_failed", detail, tag=node_tag())
        repository, tag = OWN_BASE.split(":")
        with engine_errors():
            api.import_image_from_file(str(archive), repository, tag, [f"LABEL {IMAGE_LABEL}=base"])
    finally:
        archive.unlink(missing_ok=True)


def _build(api: "APIClient", tag: str, base: str, sources: dict[str, str]) -> None:
    terminal.note(t("stand.building", image=tag))
    context = io.BytesIO()
    with tarfile.open(fileobj=context, mode="w") as archive:
        for name, text in sources.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    proxies = {name: os.environ[name] for name in processes.PROXY_VARIABLES if name in os.environ}
    forget_credentials(api)
    try:
        _follow(
            lambda: api.build(
                fileobj=io.BytesIO(context.getvalue()),
                custom_context=True,
                tag=tag,
                buildargs={"BASE": base, **proxies},
                labels={IMAGE_LABEL: "node"},
                network_mode="host",  # A container network may have no way out.
                rm=True,
                forcerm=True,
                decode=True,
                timeout=BUILD_SECONDS,
            ),
            BUILD_SECONDS,
        )
    except EngineRefused as error:
        if error.key == "stand.engine_disk_full":
            raise
        raise CannotMeasure("stand.build_failed", error.detail, tag=tag) from error


def _follow(start: Callable[[], Iterable[dict[str, Any]]], silence: float) -> None:
    """Read a pull or a build to its end. Both report failure inside the stream, and may hang."""
    recent: deque[str] = deque(maxlen=8)
    began = heard = time.monotonic()

    def read(_: None) -> None:
        nonlocal heard
        with engine_errors():
            for message in start():
                heard = time.monotonic()
                if "error" in message:
                    raise EngineRefused(0, "\n".join([*recent, message["error"]]))
                text = message.get("stream") or message.get("status") or ""
                for line in filter(str.strip, terminal.without_colour(text).splitlines()):
                    recent.append(line)
                    terminal.progress(line)

    def watch() -> None:
        now = time.monotonic()
        if now - heard > silence or now - began > BUILD_SECONDS:
            raise EngineRefused(0, "\n".join([*recent, t("stand.stalled")]))

    in_parallel(read, [None], watch)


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
