"""Where clinsts keeps what it can fetch or build again."""

import os
from pathlib import Path


def cache_home() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "clinsts"


# The cached models that this process has asked for, and so would need with no network.
used_folders: set[Path] = set()


def used(folder: Path) -> Path:
    used_folders.add(folder)
    return folder
