"""Run a cross-encoder on CPU in int8. Once it is built, neither PyTorch nor a network is used."""

import hashlib
import os
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from pydantic import BaseModel
from tokenizers import Encoding

from clinsts.cache import cache_home
from clinsts.errors import ClinstsError
from clinsts.scoring.base import TextPair
from clinsts.scoring.tokens import Logits, PairTokenizer

# Part of the cache's path: raise it whenever the built files or their scores change.
BUILD_VERSION = 1
BACKEND_NAME = f"onnx-int8-v{BUILD_VERSION}"
GRAPH, TOKENIZER, SETTINGS = "model.onnx", "tokenizer.json", "settings.json"
# Enough rows to pay for reading the weights, and few enough to stay in the processor's cache.
BATCH_TOKENS = 384
PAIRS_TOKENIZED_TOGETHER = 8192


class BuildSettings(BaseModel):
    """Without `batches` pairs run singly, as the graph may hold float products across rows."""

    max_tokens: int
    batches: bool


def built_folder(version: str, build: Callable[[Path], None]) -> Path:
    """Build a model unless it is cached. Of several workers, one builds while the others wait."""
    folder = cache_home() / BACKEND_NAME / hashlib.sha256(version.encode()).hexdigest()[:24]
    if folder.exists():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")):
            if not folder.exists():
                partial = folder.with_suffix(".partial")
                shutil.rmtree(partial, ignore_errors=True)
                partial.mkdir()
                build(partial)
                partial.rename(folder)
    except OSError as error:
        raise ClinstsError(
            f"Cannot write the converted model to {folder.parent}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder with room."
        ) from error
    return folder


def open_session(path: Path, threads: int, narrow_weights: bool = False) -> Any:
    # Read when the library loads, which is why it is imported here.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.log_severity_level = 3
    options.enable_mem_pattern = False  # It keeps a plan for every shape, and ours are many.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    if not narrow_weights:  # Slower, but whole bytes overflow on AVX2.
        options.add_session_config_entry("session.x64quantprecision", "1")
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


class OnnxBackend:
    """A batch holds pairs of one length. With no padding, a pair's logits are always the same."""

    def __init__(self, folder: Path, threads: int) -> None:
        settings = BuildSettings.model_validate_json((folder / SETTINGS).read_bytes())
        self._batch_tokens = BATCH_TOKENS * threads if settings.batches else 0
        self._tokenizer = PairTokenizer.from_file(folder / TOKENIZER, settings.max_tokens)
        self._session = open_session(folder / GRAPH, threads)
        self._inputs = [field.name for field in self._session.get_inputs()]

    def logits(self, pairs: Sequence[TextPair]) -> Logits:
        rows: dict[int, np.ndarray] = {}
        truncated: list[bool] = []
        for start in range(0, len(pairs), PAIRS_TOKENIZED_TOGETHER):
            chunk = pairs[start : start + PAIRS_TOKENIZED_TOGETHER]
            encodings = self._tokenizer.encode(chunk)
            truncated += list(map(self._tokenizer.is_truncated, chunk, encodings))
            for batch in self._batches(encodings):
                values = self._run([encodings[at] for at in batch])
                rows |= {start + at: row for at, row in zip(batch, values, strict=True)}
        return Logits(np.array([rows[at] for at in range(len(pairs))]), np.array(truncated))

    def _batches(self, encodings: list[Encoding]) -> Iterator[list[int]]:
        by_length = defaultdict(list)
        for at, encoding in enumerate(encodings):
            by_length[len(encoding)].append(at)
        for length, members in by_length.items():
            size = max(1, self._batch_tokens // length)
            yield from (members[at : at + size] for at in range(0, len(members), size))

    def _run(self, batch: list[Encoding]) -> np.ndarray:
        given = {
            "input_ids": [encoding.ids for encoding in batch],
            "token_type_ids": [encoding.type_ids for encoding in batch],
        }
        feed = {name: np.array(given[name], dtype=np.int64) for name in self._inputs}
        return self._session.run(None, feed)[0]
