"""Load the default models, or those that a bundle, a model folder or a hub name puts in place."""

from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from clinsts.errors import ClinstsError
from clinsts.scoring.base import Coverage, Models, Scorer
from clinsts.scoring.bundle import RoleName, folder_digest, is_bundle, read_manifest
from clinsts.scoring.devices import resolve_device
from clinsts.scoring.head import read_labels
from clinsts.scoring.hub import model_folder
from clinsts.scoring.backends.onnx import BACKEND_NAME
from clinsts.scoring.transformer import TransformerFiles

DEFAULT_MODELS: dict[RoleName, str] = {
    "similarity": "cross-encoder/stsb-distilroberta-base",
    "coverage": "cross-encoder/nli-MiniLM2-L6-H768",
}
# Each is a module of this package with `load(folder, device, threads) -> Scorer`.
OTHER_KINDS = ("lca", "routed", "shallow", "graph", "ensemble")

Model = str | Path | None


@dataclass(frozen=True)
class _Part:
    """What fills one role."""

    kind: str
    files: TransformerFiles
    threshold: float | None = None


def load_scorer(model: Model = None, device: str = "auto", threads: int | None = None) -> Scorer:
    """A scorer whose `score(pairs)` gives each pair of sentences 0 to 5.

    `model` is a bundle, a Hugging Face cross-encoder (name or folder), or None for the default.
    """
    return _scorer(_find(model, "similarity"), device, threads)


def load_coverage(
    model: Model = None, device: str = "auto", threads: int | None = None
) -> Coverage:
    return _find(model, "coverage").files.coverage(device, threads)


def load_models(model: Model = None, device: str = "auto", threads: int | None = None) -> Models:
    similarity, coverage = _find(model, "similarity"), _find(model, "coverage")
    return Models(
        _scorer(similarity, device, threads),
        coverage.files.coverage(device, threads),
        similarity.threshold,
        coverage.threshold,
    )


def prepare_models(model: Model = None, device: str = "auto") -> dict[str, str]:
    """Download and convert before the workers start. Returns the versions that they will run."""
    on_cpu = resolve_device(device) == "cpu"
    versions = {"backend": BACKEND_NAME if on_cpu else "torch-cuda"}
    for role in DEFAULT_MODELS:
        part = _find(model, role)
        if on_cpu and part.kind == "transformer":
            part.files.build_for_cpu()
        elif on_cpu:
            _scorer(part, "cpu", 1)
        versions[role] = part.files.version
        if part.threshold is not None:
            versions[f"{role}_threshold"] = str(part.threshold)
    return versions


def backbone_folder(model: str, role: RoleName = "similarity") -> Path:
    """The Hugging Face folder to train from, given a hub name, a folder or a bundle."""
    if not is_bundle(model):
        return model_folder(model)
    entry = read_manifest(model).roles.get(role)
    if entry is None or entry.kind != "transformer":
        raise ClinstsError(f"{model} has no transformer for {role}. Choose another backbone.")
    return Path(model) / role


def _scorer(part: _Part, device: str, threads: int | None) -> Scorer:
    if part.kind == "transformer":
        return part.files.scorer(device, threads)
    return import_module(f"clinsts.scoring.{part.kind}").load(part.files.folder, device, threads)


def _find(model: Model, role: RoleName) -> _Part:
    """A role that `model` does not fill falls to the default."""
    if model is not None:
        find = _bundle_part if is_bundle(model) else _plain_part
        if part := find(str(model), role):
            return part
    return _Part("transformer", _plain_files(DEFAULT_MODELS[role]))


def _bundle_part(bundle: str, role: RoleName) -> _Part | None:
    entry, folder = read_manifest(bundle).roles.get(role), Path(bundle) / role
    if entry is None:
        return None
    if entry.kind != "transformer" and (entry.kind not in OTHER_KINDS or role == "coverage"):
        raise ClinstsError(f"{bundle} has a {role} model of kind {entry.kind!r}. Upgrade clinsts.")
    if not folder.is_dir():
        raise ClinstsError(f"{bundle} lacks its folder {role}. Copy the whole bundle.")
    version = f"{entry.kind}@{folder_digest(folder)[:16]}"
    return _Part(entry.kind, TransformerFiles(version, version, folder), entry.threshold)


def _plain_part(model: str, role: RoleName) -> _Part | None:
    labels = read_labels(model_folder(model))
    if len(labels) != 1 and "entailment" not in labels:
        raise ClinstsError(
            f"{model} is neither a similarity nor an entailment cross-encoder. "
            "Fine-tune it with `clinsts train`, and give the bundle."
        )
    fills = "similarity" if len(labels) == 1 else "coverage"
    return _Part("transformer", _plain_files(model)) if fills == role else None


def _plain_files(model: str) -> TransformerFiles:
    folder = model_folder(model)
    if Path(model).is_dir():
        version = f"transformer@{folder_digest(folder)[:16]}"
        return TransformerFiles(version, version, folder)
    name = model.partition("@")[0]
    return TransformerFiles(name, f"{name}@{folder.name}", folder)
