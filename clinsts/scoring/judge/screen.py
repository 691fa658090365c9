"""The screen: a small network that answers the clear pairs, so the large one sees only the rest.

It reads the same tokens and marks. Convolutions give each token its neighbours, and each then
looks for its counterpart in the other text, which a transformer this small would be slow to learn.
"""

import torch
from torch import Tensor, nn

from clinsts.scoring.judge.network import NEVER, OUTPUTS
from clinsts.scoring.judge.reading import LATER, MARKS

_WIDTH, _ROUNDS = 128, 2


class Screen(nn.Module):
    """A word's vector is projected from the base model's. Those of `common` are also adjusted."""

    def __init__(self, base_vectors: Tensor, common: Tensor) -> None:
        super().__init__()
        rows = torch.zeros(len(base_vectors), dtype=torch.int64)
        rows[common] = torch.arange(1, len(common) + 1)
        self.register_buffer("base_vectors", base_vectors.detach(), persistent=False)
        self.register_buffer("rows", rows, persistent=False)
        self.register_buffer("common", common)
        self.vocabulary, width = base_vectors.shape
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, _WIDTH))
        self.adjust = nn.Embedding(len(common) + 1, _WIDTH, padding_idx=0)
        nn.init.zeros_(self.adjust.weight)
        self.marks = nn.Embedding(MARKS, _WIDTH)
        nn.init.normal_(self.marks.weight, std=0.5)
        self.neighbours = nn.ModuleList(_Neighbours() for _ in range(_ROUNDS + 1))
        self.counterparts = nn.ModuleList(_Counterparts() for _ in range(_ROUNDS))
        self.pooled = nn.Sequential(nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _WIDTH), nn.ReLU())
        self.final = nn.Sequential(
            nn.Linear(2 * _WIDTH, 2 * _WIDTH), nn.GELU(), nn.Linear(2 * _WIDTH, OUTPUTS)
        )

    def forward(self, tokens: Tensor, marks: Tensor, real: Tensor) -> Tensor:
        return self.answer(self.vectors(tokens), marks, real)

    def vectors(self, tokens: Tensor) -> Tensor:
        base_vectors, rows = self.get_buffer("base_vectors"), self.get_buffer("rows")
        distinct, places = tokens.unique(return_inverse=True)
        projected = self.project(base_vectors[distinct])
        vectors = projected + self.adjust(rows[distinct]).to(projected.dtype)
        return nn.functional.embedding(places, vectors)

    def answer(self, vectors: Tensor, marks: Tensor, real: Tensor) -> Tensor:
        shown = real[..., None].to(vectors.dtype)
        later = (marks >= LATER)[..., None].to(vectors.dtype)
        earlier = shown - later
        across = earlier * later.transpose(1, 2)
        barred = (1 - across - across.transpose(1, 2)) * NEVER
        states = self.neighbours[0](vectors + self.marks(marks).to(vectors.dtype), shown)
        for counterparts, neighbours in zip(self.counterparts, self.neighbours[1:], strict=True):
            states = neighbours(counterparts(states, barred), shown)
        states = self.pooled(states)
        return self.final(torch.cat([(states * side).amax(1) for side in (earlier, later)], 1))


class _Neighbours(nn.Module):
    """A convolution, written as one product so that it is quantised as the others are."""

    def __init__(self) -> None:
        super().__init__()
        self.norm, self.mix = nn.LayerNorm(_WIDTH), nn.Linear(3 * _WIDTH, _WIDTH)

    def forward(self, states: Tensor, shown: Tensor) -> Tensor:
        own = self.norm(states) * shown
        around = nn.functional.pad(own, (0, 0, 1, 1))
        return states + nn.functional.gelu(
            self.mix(torch.cat([around[:, :-2], own, around[:, 2:]], 2))
        )


class _Counterparts(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.key = nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.compare = nn.Sequential(
            nn.Linear(3 * _WIDTH, _WIDTH), nn.GELU(), nn.Linear(_WIDTH, _WIDTH)
        )

    def forward(self, states: Tensor, barred: Tensor) -> Tensor:
        own = self.norm(states)
        keys = self.key(own)
        other = (keys @ keys.transpose(1, 2) * (2 * _WIDTH**-0.5) + barred).softmax(2) @ own
        return states + self.compare(torch.cat([own, own - other, own * other], 2))
