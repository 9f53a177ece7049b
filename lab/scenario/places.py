"""Where a scenario's files are, and where its commands run."""

import os
from dataclasses import dataclass
from pathlib import Path

STARTER = "starter"


@dataclass(frozen=True)
class Places:
    folder: Path  # Holds scenario.yml.
    workdir: Path
    answer: Path | None = None  # A student's folder, which stands in for starter/.

    def file(self, name: str) -> Path:
        first, _, rest = name.partition("/")
        if self.answer and first == STARTER:
            return self.answer / rest
        return Path(os.path.normpath(self.folder / name))

    def shown(self, path: Path) -> str:
        """As a command run in the working folder would name it."""
        return str(path.relative_to(self.workdir) if path.is_relative_to(self.workdir) else path)
