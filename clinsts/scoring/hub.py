"""Find a model's files: a local folder, the hub's cache, or else one download."""

from pathlib import Path

from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

from clinsts.cache import used
from clinsts.errors import ClinstsError
from clinsts.scoring.bundle import file_digest
from clinsts.scoring.head import HEAD_FILE

SMALL_FILES = ["*.json", "vocab.txt", "merges.txt", "*.model"]
# Some published backbones have only the second, which PyTorch reads as plain tensors.
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")


def model_folder(model: str) -> Path:
    """`model` is a folder, a hub name, or NAME@REVISION. A cached model opens no connection."""
    if Path(model).is_dir():
        if not (Path(model) / "config.json").is_file():
            raise ClinstsError(
                f"{model} has neither manifest.json nor config.json. "
                "Give a bundle or a Hugging Face model folder."
            )
        return Path(model)
    name, _, revision = model.partition("@")
    try:
        return used(_cached(name, revision or None) or _download(name, revision or None))
    except Exception as error:  # The hub's client raises many kinds, with no common base.
        raise ClinstsError(
            f"{model} is not a folder, and Hugging Face did not provide it "
            f"({type(error).__name__}). Check the name and the connection, or give a local folder. "
            "With no network, bring the folder that `clinsts models fetch` writes."
        ) from error


def model_digest(folder: Path) -> str:
    """Of the files that matter, as other programs add their own to the hub's cache."""
    weights = [name for name in WEIGHT_FILES if (folder / name).exists()][:1]
    files = [folder / name for name in ("config.json", "tokenizer.json", HEAD_FILE, *weights)]
    return "".join(file_digest(file) for file in files if file.exists())


def _cached(name: str, revision: str | None) -> Path | None:
    """The weights are fetched last, so with them and a tokenizer the rest is there too."""
    for weights in WEIGHT_FILES:
        path = try_to_load_from_cache(name, weights, revision=revision)
        if isinstance(path, str):
            folder = Path(path).parent
            has_tokenizer = any(folder.glob("token*.json")) or (folder / "vocab.txt").exists()
            return folder if has_tokenizer and (folder / "config.json").exists() else None
    return None


def _download(name: str, revision: str | None) -> Path:
    from huggingface_hub.errors import EntryNotFoundError

    snapshot_download(name, revision=revision, allow_patterns=SMALL_FILES, ignore_patterns="*/*")
    try:
        return Path(hf_hub_download(name, WEIGHT_FILES[0], revision=revision)).parent
    except EntryNotFoundError:
        return Path(hf_hub_download(name, WEIGHT_FILES[1], revision=revision)).parent
