"""Fit the retriever: its word pieces to related pairs, and then its gate to whole charts."""

import logging
import random
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import accumulate, chain
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import torch
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from tokenizers import Tokenizer
from transformers import AutoModel

from clinsts.errors import ClinstsError
from clinsts.ontology.hierarchy import hierarchy_of
from clinsts.ontology.mesh import load_mesh
from clinsts.scoring.hub import model_folder
from clinsts.scoring.judge.reading import Reader, judged_words
from clinsts.scoring.judge.retriever import Gate, Retriever
from clinsts.scoring.judge.search import Saying, Search
from clinsts.text.split import split
from clinsts.training.config import Files, Location, Section
from clinsts.training.judge.charts import LabelledChart
from clinsts.training.judge.examples import related_pairs

_WIDTH, _BATCH, _RATE, _SHARPNESS, _HIDDEN = 192, 512, 0.01, 12, 24
_NOTES, _REPEAT = 40, 0.8  # how many are read, and the cosine above which two sentences may repeat

log = logging.getLogger(__name__)


class Retrieval(Section):
    """Each word piece starts as what `encoder` makes of it."""

    encoder: Location = "sentence-transformers/all-MiniLM-L6-v2"
    contrasts: Files
    updates: Files
    charts: Files
    notes: Location | None = None  # Parquet, with a column `text`
    epochs: int = 3


def fit_retriever(base: Path, settings: Retrieval, seed: int, path: Path) -> None:
    torch.manual_seed(seed)
    encoder = model_folder(settings.encoder)
    tokenizer = Tokenizer.from_file(str(encoder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    pairs = list(related_pairs(settings.contrasts, settings.updates))
    pieces = _tuned(_distilled(encoder, tokenizer), tokenizer, pairs, settings.epochs).numpy()
    packed = (127 * pieces / np.quantile(np.abs(pieces), 0.9999)).round().clip(-127, 127)
    retriever = Retriever(tokenizer.to_str(), packed.astype(np.int8), (), hierarchy_of(load_mesh()))
    reader = Reader(base)
    charts = map(LabelledChart, settings.charts)
    labelled = (_labelled(chart, chart.search(reader, retriever)) for chart in charts)
    apart = _apart(settings.notes, reader, retriever, seed) if settings.notes else ()
    retriever.gate = _gate(chain(*labelled, apart), seed)
    retriever.save(path)


@torch.no_grad()
def _distilled(encoder: Path, tokenizer: Tokenizer) -> torch.Tensor:
    model = AutoModel.from_pretrained(encoder).eval()
    opening, closing = tokenizer.encode("").ids
    rows = torch.tensor([[opening, at, closing] for at in range(tokenizer.get_vocab_size())])
    vectors = torch.cat([model(part).last_hidden_state.mean(1) for part in rows.split(1024)])
    vectors -= vectors.mean(0)
    axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -_WIDTH:]
    return torch.nn.functional.normalize(vectors @ axes) * _WIDTH**0.5 / 4


def _tuned(
    start: torch.Tensor, tokenizer: Tokenizer, pairs: Sequence[tuple[str, str]], epochs: int
) -> torch.Tensor:
    """Each text should find its partner among those of a batch."""
    mesh = load_mesh()
    bag = torch.nn.EmbeddingBag.from_pretrained(start, freeze=False, mode="sum", sparse=True)
    optimizer = torch.optim.SparseAdam(bag.parameters(), lr=_RATE)

    @cache
    def ids(text: str) -> list[int]:
        return tokenizer.encode(" ".join(judged_words(text, mesh)), add_special_tokens=False).ids

    def embed(texts: Iterable[str]) -> torch.Tensor:
        rows = list(map(ids, texts))
        offsets = torch.tensor([0, *accumulate(map(len, rows[:-1]))])
        return torch.nn.functional.normalize(bag(torch.tensor([*chain(*rows)]), offsets))

    for epoch in range(1, epochs + 1):
        for batch in torch.randperm(len(pairs)).split(_BATCH):
            earlier, later = map(embed, zip(*(pairs[at] for at in batch.tolist()), strict=True))
            logits, own = _SHARPNESS * earlier @ later.T, torch.arange(len(batch))
            loss = torch.nn.functional.cross_entropy(torch.cat([logits, logits.T]), own.repeat(2))
            loss.backward()
            optimizer.step()
            optimizer.zero_grad()
        log.info("retriever, epoch %d of %d: loss %.4f", epoch, epochs, loss.item())
    return bag.weight.detach()


def _labelled(chart: LabelledChart, search: Search) -> Iterator[tuple[np.ndarray, bool]]:
    """Lines further along one chain of sources may or may not be related, so they are left out."""
    for places, is_beside, features in search.candidates():
        for pair, row in zip(places[~is_beside, 1:3].tolist(), features[~is_beside], strict=True):
            if chart.is_source(*pair) or not chart.share_a_thread(*pair):
                yield row, chart.is_source(*pair)


def _apart(
    path: str, reader: Reader, retriever: Retriever, seed: int
) -> Iterator[tuple[np.ndarray, bool]]:
    """The sentences of one real note share its subject and its style, yet say different things."""
    texts = pq.read_table(path, columns=["text"])["text"].to_pylist()
    for text in random.Random(seed).sample(texts, min(_NOTES, len(texts))):
        bodies = (text[one.body_start : one.end] for one in split(text) if not one.is_header)
        sketches = [retriever.sketch(reader.read(body)) for body in dict.fromkeys(bodies)]
        if sketches:
            sayings = [Saying(at, 0) for at in range(len(sketches))]
            for found in Search(retriever, sketches, sayings).candidates():
                yield from ((row, False) for row in found.features if row[0] < _REPEAT)


def _gate(labelled: Iterable[tuple[np.ndarray, bool]], seed: int) -> Gate:
    rows = list(labelled)
    if len({label for _, label in rows}) < 2:
        raise ClinstsError("`retrieval.charts` needs lines that name their sources. Add charts.")
    features, labels = zip(*rows, strict=True)
    scaler = StandardScaler().fit(features)
    model = MLPClassifier([_HIDDEN], alpha=0.01, max_iter=300, tol=3e-4, random_state=seed)
    model.fit(scaler.transform(features), labels)
    hidden = model.coefs_[0] / scaler.scale_[:, None]
    bias = model.intercepts_[0] - scaler.mean_ @ hidden
    return hidden, bias, model.coefs_[1], model.intercepts_[1]
