"""Copy the models that a run needs into a folder that can stand in for `~/.cache`."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from clinsts.cache import cache_home, used_folders
from clinsts.errors import ClinstsError
from clinsts.scoring.hub import SMALL_FILES, WEIGHT_FILES
from clinsts.scoring.load import prepare_models


def fetch_models(target: Path, model: str | None = None) -> int:
    """Returns the bytes that the models take. They are plain files, which any medium can carry."""
    try:
        target.mkdir(parents=True, exist_ok=True)
        for name in {None, model}:
            prepare_models(name, "cpu")
        files = [pair for folder in sorted(used_folders) for pair in _files(folder)]
        for source, place in files:
            _copy(source, target / place)
    except OSError as error:
        raise ClinstsError(
            f"Cannot write to {target}: {error.strerror}. Give --to a folder with room."
        ) from None
    return sum(source.stat().st_size for source, _ in files)


def _files(folder: Path) -> Iterator[tuple[Path, Path]]:
    """Each file of a converted model or of a hub snapshot, with its place under `~/.cache`."""
    if folder.parent.name != "snapshots":
        return ((file, file.relative_to(cache_home().parent)) for file in folder.iterdir())
    model = folder.parents[1]
    small = {file for pattern in SMALL_FILES for file in folder.glob(pattern)}
    weights = next(folder / name for name in WEIGHT_FILES if (folder / name).exists())
    refs = [f for f in model.glob("refs/**/*") if f.is_file() and f.read_text() == folder.name]
    files = (*small, weights, *refs)
    return ((file, "huggingface/hub" / file.relative_to(model.parent)) for file in files)


def _copy(source: Path, target: Path) -> None:
    if target.exists() and target.samefile(source):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{target.name}.partial")
    shutil.copyfile(source, partial)
    partial.replace(target)
