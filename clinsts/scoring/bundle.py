"""A model bundle: `manifest.json`, and a folder for each role that it fills."""

import hashlib
import json
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from clinsts.errors import ClinstsError
from clinsts.version import __version__

BUNDLE_VERSION = 1
MANIFEST = "manifest.json"
RoleName = Literal["judge", "similarity", "coverage"]


class Role(BaseModel, frozen=True):
    """`kind` names the module of `clinsts.scoring` that loads the role's folder."""

    kind: str
    threshold: float | None = None


class Manifest(BaseModel, frozen=True):
    bundle_version: int
    clinsts_version: str
    digest: str
    roles: dict[RoleName, Role]
    record: dict[str, Any]


def is_bundle(model: str | Path) -> bool:
    return (Path(model) / MANIFEST).is_file()


def read_manifest(bundle: str | Path) -> Manifest:
    try:
        fields = json.loads((Path(bundle) / MANIFEST).read_text(encoding="utf-8"))
        if fields["bundle_version"] > BUNDLE_VERSION:
            raise ClinstsError(
                f"{bundle} has bundle format {fields['bundle_version']}, and this clinsts reads "
                f"up to {BUNDLE_VERSION}. Upgrade clinsts."
            )
        return Manifest.model_validate(fields)
    except (OSError, KeyError, TypeError, ValueError, ValidationError):
        raise ClinstsError(
            f"{bundle} has no readable {MANIFEST}. Give a folder that `clinsts train` wrote."
        ) from None


def write_manifest(folder: Path, roles: dict[RoleName, Role], record: dict[str, Any]) -> None:
    """Call it last. `record` holds the data, settings and metrics, and never a sentence."""
    digest = hashlib.sha256(repr(sorted(roles.items())).encode())
    for role in sorted(roles):
        digest.update(folder_digest(folder / role).encode())
    manifest = Manifest(
        bundle_version=BUNDLE_VERSION,
        clinsts_version=__version__,
        digest=digest.hexdigest()[:16],
        roles=roles,
        record=without_paths(record),
    )
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=2) + "\n", encoding="utf-8")


def without_paths(value: Any) -> Any:
    """A bundle travels, so of a path on this machine it keeps only the last name."""
    if isinstance(value, dict):
        return {without_paths(key): without_paths(one) for key, one in value.items()}
    if isinstance(value, list | tuple):
        return list(map(without_paths, value))
    return Path(value).name if isinstance(value, str) and Path(value).is_absolute() else value


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def folder_digest(folder: Path) -> str:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    listing = [(path.relative_to(folder).as_posix(), file_digest(path)) for path in files]
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()


def check_replaceable(target: Path) -> None:
    """Only a bundle may be written over, so that a slip in `output` destroys nothing else."""
    if not target.exists() or (target.is_dir() and not any(target.iterdir())):
        return
    if not is_bundle(target):
        raise ClinstsError(f"{target} exists and is not a model bundle. Choose another output.")
    read_manifest(target)


@contextmanager
def new_bundle(target: Path) -> Iterator[Path]:
    """Yield an empty folder that takes the place of `target` only if the block succeeds."""
    check_replaceable(target)
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}-") as scratch:
        folder = Path(scratch) / "new"
        folder.mkdir()
        yield folder
        read_manifest(folder)
        if target.exists():
            target.rename(Path(scratch) / "old")
        folder.rename(target)


def embed_model(model: str, target: Path) -> str:
    """Copy a local model to `target`, so that the bundle around it stands alone.

    Returns what to store for `embedded_model`: the folder's name, or a hub model's own.
    """
    if not Path(model).is_dir():
        return model
    shutil.copytree(model, target)
    return target.name


def embedded_model(folder: Path, stored: str) -> str:
    """What `load_scorer` takes for a model that was embedded directly under `folder`."""
    return str(folder / stored) if (folder / stored).is_dir() else stored
