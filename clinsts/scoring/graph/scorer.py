"""Score pairs with a transformer that reads their concepts' names, and a GCN over their graphs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError

from clinsts.errors import ClinstsError
from clinsts.extras import require_extra
from clinsts.ontology.graphs.terminology import Terminology
from clinsts.scoring.base import TextPair, canonical_order
from clinsts.scoring.bundle import folder_digest
from clinsts.scoring.transformer import TransformerFiles, TransformerScorer, as_models_read

if TYPE_CHECKING:
    from clinsts.scoring.graph.network import GraphEncoder

TEXT, TERMINOLOGY, GCN, PARTS = "text", "terminology", "gcn.safetensors", "graph.json"
PAIRS_AT_ONCE = 256

# The members of an ensemble share one terminology, and with it the cache of paths.
_loaded: WeakValueDictionary[str, Terminology] = WeakValueDictionary()


class Parts(BaseModel, frozen=True):
    augment: bool
    gcn: bool


@dataclass(frozen=True)
class GraphScorer:
    name: str
    text: TransformerScorer
    terminology: Terminology
    augment: bool
    gcn: "GraphEncoder | None"

    def score(self, pairs: Sequence[TextPair]) -> np.ndarray:
        if not len(pairs):
            return np.zeros(0)
        rows: dict[TextPair, int] = {}
        ordered = (canonical_order(*pair) for pair in as_models_read(pairs))
        row_of_pair = [rows.setdefault(pair, len(rows)) for pair in ordered]
        logits = self._text_logits(list(rows)) + self._graph_logits(list(rows))
        return self.text.head.scores(logits)[row_of_pair]

    def _text_logits(self, pairs: list[TextPair]) -> np.ndarray:
        if self.augment:
            augment = cache(self.terminology.augment)
            pairs = [(augment(first), augment(second)) for first, second in pairs]
        return self.text.backend.logits(pairs).values

    def _graph_logits(self, pairs: list[TextPair]) -> np.ndarray:
        logits = np.zeros((len(pairs), 1))
        if self.gcn is None:
            return logits
        graph = cache(self.terminology.graph)
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            batch = slice(start, start + PAIRS_AT_ONCE)
            logits[batch] = self.gcn([(graph(a), graph(b)) for a, b in pairs[batch]]).numpy()
        # The last bits of a matrix product depend on the size of the batch.
        return logits.round(5)


def load(folder: Path, device: str = "auto", threads: int | None = None) -> GraphScorer:
    try:
        parts = Parts.model_validate_json((folder / PARTS).read_bytes())
        gcn = _load_gcn(folder / GCN) if parts.gcn else None
        terminology = _shared_terminology(folder / TERMINOLOGY)
    except (OSError, ValueError, SafetensorError) as error:
        raise ClinstsError(
            f"The graph model in {folder} is incomplete. Copy the whole bundle."
        ) from error
    name, text = f"graph@{folder_digest(folder)[:16]}", folder / TEXT
    files = TransformerFiles(name, f"transformer@{folder_digest(text)[:16]}", text)
    return GraphScorer(name, files.scorer(device, threads), terminology, parts.augment, gcn)


def _load_gcn(path: Path) -> "GraphEncoder":
    """It is tiny beside the transformer, so it runs on the CPU in double precision."""
    require_extra("graph", "torch_geometric")
    from clinsts.scoring.graph.network import GraphEncoder

    gcn = GraphEncoder.load(path).requires_grad_(False)
    for layer in gcn.children():
        layer.double()
    return gcn


def _shared_terminology(folder: Path) -> Terminology:
    digest = folder_digest(folder)
    return _loaded.get(digest) or _loaded.setdefault(digest, Terminology.load(folder))
