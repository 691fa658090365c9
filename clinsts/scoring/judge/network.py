"""The judge's network: a DeBERTa with marks, and four outputs.

The forward pass is written out, on the weights of the `transformers` model. Theirs weighs all 512
relative positions for every token, which nearly doubles the cost of pairs as short as ours.
"""

from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from clinsts.errors import ClinstsError
from clinsts.scoring.head import read_labels
from clinsts.scoring.judge.reading import MARKS, MAX_TOKENS
from clinsts.scoring.pretrained import open_pretrained

# Covered, changed and new, as an entailment model names them. The fourth output is the score.
NLI_LABELS = ("entailment", "contradiction", "neutral")
OUTPUTS = 4
NEVER = -1e4  # added to a score before the softmax


class Network(nn.Module):
    def __init__(self, base: Path) -> None:
        super().__init__()
        model = open_pretrained(base, dtype=torch.float32)[0]
        config, encoder = model.config, model.base_model.encoder
        if not _is_deberta_v3(config):
            raise ClinstsError(f"{base} is no DeBERTa-v3 model, which the judge needs as its base.")
        self.embeddings = model.base_model.embeddings
        self.vocabulary, self.layers = config.vocab_size, encoder.layer
        # The lowest quarter stays as it is, which spares its gradients. The marks enter above it.
        self.frozen = len(self.layers) // 4
        self.heads, width = config.num_attention_heads, config.hidden_size
        self.marks = nn.Embedding.from_pretrained(torch.zeros(MARKS, width), freeze=False)
        self.final = nn.Sequential(model.pooler.dense, nn.GELU(), _outputs(model, base))
        distances = torch.arange(-MAX_TOKENS, MAX_TOKENS + 1)
        span, reach = config.position_buckets, encoder.max_relative_positions
        rows = make_log_bucket_position(distances, span, reach).long() + span
        positions = encoder.get_rel_embedding()[rows.clamp(0, 2 * span - 1)].detach()
        self.register_buffer("ascending", positions, persistent=False)
        self.register_buffer("descending", positions.flip(0), persistent=False)
        self.embeddings.requires_grad_(False)
        self.layers[: self.frozen].requires_grad_(False)

    def forward(self, tokens: Tensor, marks: Tensor, real: Tensor) -> Tensor:
        """`real` is false for padding."""
        return self.answer(self.vectors(tokens), marks, real)

    @property
    def base_vectors(self) -> Tensor:
        return self.embeddings.word_embeddings.weight

    def vectors(self, tokens: Tensor) -> Tensor:
        return self.embeddings.word_embeddings(tokens)

    def answer(self, vectors: Tensor, marks: Tensor, real: Tensor) -> Tensor:
        states = self.embeddings.LayerNorm(vectors)
        barred = (1 - real[:, None, None].to(vectors.dtype)) * NEVER
        for at, layer in enumerate(self.layers):
            states = states + self.marks(marks) if at == self.frozen else states
            attended = self._attend(layer, states, barred)
            if at == len(self.layers) - 1:  # Only the first token is read.
                attended, states = attended[:, 0], states[:, 0]
            states = self._feed(layer, attended, states)
        return self.final(states)

    @torch.no_grad()
    def for_inference(self) -> Self:
        """Project the relative positions once. The network can then no longer be trained."""
        for layer in self.layers:
            own = layer.attention.self
            for project, table in (own.key_proj, self.descending), (own.query_proj, self.ascending):
                projected = self._by_head(project(table[None])).transpose(2, 3)
                project.register_buffer("positions", projected.contiguous(), persistent=False)
        return self.eval()

    def _attend(self, layer: Any, states: Tensor, barred: Tensor) -> Tensor:
        own, length = layer.attention.self, states.shape[1]
        query, key, value = (
            self._by_head(project(states))
            for project in (own.query_proj, own.key_proj, own.value_proj)
        )
        to_position = _skew(query @ self._positions(own.key_proj, self.descending, length))
        from_position = _skew(key @ self._positions(own.query_proj, self.ascending, length))
        scores = query @ key.transpose(2, 3) + to_position + from_position.transpose(2, 3)
        scores = scores * (3 * own.attention_head_size) ** -0.5 + barred
        return (scores.softmax(-1) @ value).transpose(1, 2).flatten(2)

    def _positions(self, project: nn.Module, table: Any, length: int) -> Tensor:
        start, end = MAX_TOKENS + 1 - length, MAX_TOKENS + 1 + length
        if hasattr(project, "positions"):
            return project.get_buffer("positions")[..., start:end]
        return self._by_head(project(table[None, start:end])).transpose(2, 3)

    def _by_head(self, states: Tensor) -> Tensor:
        size = self.marks.embedding_dim // self.heads
        return states.reshape(states.shape[0], states.shape[1], self.heads, size).transpose(1, 2)

    @staticmethod
    def _feed(layer: Any, attended: Tensor, states: Tensor) -> Tensor:
        mixer = layer.attention.output
        states = mixer.LayerNorm(mixer.dense(attended) + states)
        return layer.output.LayerNorm(layer.output.dense(layer.intermediate(states)) + states)


def _skew(by_distance: Tensor) -> Tensor:
    """From a column for each distance to a column for each token, by shifting row i by i."""
    pairs, heads, length, _ = by_distance.shape
    shifted = by_distance.flatten(2)[:, :, length - 1 : -1]
    return shifted.reshape(pairs, heads, length, 2 * length - 1)[..., :length]


def _is_deberta_v3(config: Any) -> bool:
    if config.model_type != "deberta-v2" or config.position_biased_input:
        return False
    return getattr(config, "share_att_key", False) and not getattr(config, "conv_kernel_size", 0)


def _outputs(model: Any, base: Path) -> nn.Linear:
    """An entailment model's own answers are where the judge starts from."""
    outputs, labels = nn.Linear(model.classifier.in_features, OUTPUTS), read_labels(base)
    with torch.no_grad():
        outputs.weight.zero_()
        outputs.bias.zero_()
        for at, label in enumerate(NLI_LABELS):
            if label in labels:
                outputs.weight[at] = model.classifier.weight[labels.index(label)]
                outputs.bias[at] = model.classifier.bias[labels.index(label)]
    return outputs
