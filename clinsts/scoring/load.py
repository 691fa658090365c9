"""Load the shipped judge, and whatever a bundle, a model folder or a hub name adds to it."""

from dataclasses import dataclass
from functools import lru_cache
from importlib import import_module
from pathlib import Path

from clinsts.errors import ClinstsError
from clinsts.scoring.backends.onnx import BACKEND_NAME
from clinsts.scoring.base import Coverage, Scorer
from clinsts.scoring.bundle import RoleName, folder_digest, is_bundle, read_manifest
from clinsts.scoring.devices import resolve_device
from clinsts.scoring.head import read_labels
from clinsts.scoring.hub import model_folder
from clinsts.scoring.judge.cpu import converted
from clinsts.scoring.judge.files import SHIPPED, JudgeFiles
from clinsts.scoring.judge.model import Judge
from clinsts.scoring.transformer import TransformerFiles

# What the methods other than the judge start from.
BACKBONES: dict[RoleName, str] = {
    "similarity": "cross-encoder/stsb-distilroberta-base",
    "coverage": "cross-encoder/nli-MiniLM2-L6-H768",
}
# Each is a module of this package with `load(folder, device, threads) -> Scorer`.
OTHER_KINDS = ("lca", "routed", "shallow", "graph", "ensemble")

# What a model of these roles must give a paraphrase, unless its bundle says otherwise.
THRESHOLDS = {"similarity": 3.25, "coverage": 0.5}

Model = str | Path | None


@dataclass(frozen=True)
class Models:
    """The judge decides. A `similarity` model gives the score, and `coverage` must agree."""

    judge: Judge
    similarity: Scorer | None = None
    coverage: Coverage | None = None
    similarity_threshold: float = 0.0
    coverage_threshold: float = THRESHOLDS["coverage"]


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
    part = _find(model, "similarity")
    return _scorer(part, device, threads) if part else Judge(judge_files(model), device, threads)


def load_coverage(model: Model, device: str = "auto", threads: int | None = None) -> Coverage:
    part = _find(model, "coverage")
    files = part.files if part else _plain_files(BACKBONES["coverage"])
    return files.coverage(device, threads)


def load_models(model: Model = None, device: str = "auto", threads: int | None = None) -> Models:
    """Asked for again, they are not loaded again, unless the bundle has been replaced."""
    digest = read_manifest(model).digest if model and is_bundle(model) else None
    return _load_models(model, digest, resolve_device(device), threads)


@lru_cache(maxsize=2)
def _load_models(model: Model, digest: str | None, device: str, threads: int | None) -> Models:
    similarity, coverage = _find(model, "similarity"), _find(model, "coverage")
    return Models(
        Judge(judge_files(model), device, threads),
        _scorer(similarity, device, threads) if similarity else None,
        coverage.files.coverage(device, threads) if coverage else None,
        _threshold(similarity, "similarity"),
        _threshold(coverage, "coverage"),
    )


def judge_files(model: Model) -> JudgeFiles:
    if model and is_bundle(model) and "judge" in read_manifest(model).roles:
        return JudgeFiles(Path(model) / "judge")
    return SHIPPED


def prepare_models(model: Model = None, device: str = "auto") -> dict[str, str]:
    """Download and convert before the workers start. Returns the versions that they will run."""
    on_cpu, judge = resolve_device(device) == "cpu", judge_files(model)
    versions = {"backend": BACKEND_NAME if on_cpu else "torch-cuda"}
    versions |= {"judge_base": f"{judge.settings.base.partition('@')[0]}@{judge.base.name}"}
    versions |= {"judge": judge.version}
    if on_cpu:
        for name in judge.parts:
            converted(judge, name)
    for role in BACKBONES:
        if not (part := _find(model, role)):
            continue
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


def _find(model: Model, role: RoleName) -> _Part | None:
    if model is None:
        return None
    return (_bundle_part if is_bundle(model) else _plain_part)(str(model), role)


def _threshold(part: _Part | None, role: RoleName) -> float:
    if part is None:
        return 0.0
    return THRESHOLDS[role] if part.threshold is None else part.threshold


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
