"""Give each sentence one of the six types of Salek Faramarzi, Dara and Banerjee."""

import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.text.sentence_types_features import hashed_features

TYPES = ("MED", "EDU", "ADM", "REC", "DIAG", "CON")
SHIPPED = Path(__file__).parent / "data" / "sentence_types.npz"
# Any change to the hashed features needs a new format.
FORMAT = 1
_BATCH = 2_000


@dataclass(frozen=True)
class TypeClassifier:
    """A linear model. `weights` has a row for each label and a column for each hashed feature."""

    labels: tuple[str, ...]
    weights: np.ndarray
    bias: np.ndarray

    def classify(self, texts: Sequence[str] | pa.Array) -> list[str]:
        batches = (texts[at : at + _BATCH] for at in range(0, len(texts), _BATCH))
        return [self.labels[best] for batch in batches for best in self._best(batch).tolist()]

    def _best(self, texts: Sequence[str] | pa.Array) -> np.ndarray:
        rows, columns, values = hashed_features(texts)
        starts = np.searchsorted(rows, np.arange(len(texts)))
        sums = [np.add.reduceat(row.take(columns), starts, dtype=float) for row in self.weights]
        return (np.column_stack(sums) * values[starts, None] + self.bias).argmax(axis=1)

    def save(self, path: Path) -> None:
        halved = self.weights.astype(np.float16)
        with path.open("wb") as file:
            np.savez_compressed(
                file, format=FORMAT, labels=self.labels, weights=halved, bias=self.bias
            )


def classify(texts: Sequence[str]) -> list[str]:
    return load_classifier().classify(texts)


@cache
def load_classifier(path: str | None = None) -> TypeClassifier:
    """The classifier that `clinsts types` wrote to `path`, or the shipped one."""
    return read_classifier(Path(path or SHIPPED))


def read_classifier(path: Path) -> TypeClassifier:
    try:
        with np.load(path, allow_pickle=False) as stored:
            if stored["format"] > FORMAT:
                raise ClinstsError(f"{path} is a classifier of a newer format. Upgrade clinsts.")
            labels = tuple(stored["labels"].tolist())
            return TypeClassifier(labels, stored["weights"].astype(np.float32), stored["bias"])
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile, zlib.error):
        raise ClinstsError(
            f"{path} is not a sentence-type classifier. Give a file that `clinsts types` wrote."
        ) from None
