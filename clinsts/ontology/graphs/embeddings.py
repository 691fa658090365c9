"""TransE embeddings of a terminology, judged by how well they predict held-out links."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import torch

from clinsts.extras import require_extra

BATCH_SIZE = 8192
LEARNING_RATE = 0.1
MARGIN = 1.3
HELD_OUT_SHARE = 0.05
MOST_HELD_OUT = 1000


@dataclass(frozen=True)
class Embeddings:
    vectors: np.ndarray
    link_prediction: dict[str, float]


def train_embeddings(
    edges: np.ndarray, size: int, dimensions: int, epochs: int, seed: int
) -> Embeddings:
    """Embed `size` nodes as unit vectors, from rows of (head, relation, tail)."""
    require_extra("graph", "torch_geometric")
    known, held_out = hold_out(edges, size, seed)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        nodes, relations = _fit_transe(known, size, dimensions, epochs)
    return Embeddings(nodes.numpy(), link_prediction(nodes, relations, known, held_out))


def hold_out(edges: np.ndarray, size: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Split off edges for testing, leaving every node and relation at least one to learn from."""
    degree = np.bincount(edges[:, [0, 2]].ravel(), minlength=size)
    uses = np.bincount(edges[:, 1])
    wanted = min(MOST_HELD_OUT, int(HELD_OUT_SHARE * len(edges)))
    chosen: list[int] = []
    for row in np.random.default_rng(seed).permutation(len(edges)):
        if len(chosen) == wanted:
            break
        head, relation, tail = edges[row]
        if min(degree[head], degree[tail], uses[relation]) > 1:
            degree[[head, tail]] -= 1
            uses[relation] -= 1
            chosen.append(int(row))
    return np.delete(edges, chosen, axis=0), edges[chosen]


def _fit_transe(
    edges: np.ndarray, size: int, dimensions: int, epochs: int
) -> tuple[torch.Tensor, torch.Tensor]:
    from torch_geometric.nn import TransE

    triples = torch.from_numpy(edges).long()
    relations = int(edges[:, 1].max()) + 1
    model = TransE(size, relations, dimensions, margin=MARGIN, p_norm=2)
    optimizer = torch.optim.Adam(model.parameters(), lr=LEARNING_RATE, fused=True)
    for _ in range(epochs):
        for batch in triples[torch.randperm(len(triples))].split(BATCH_SIZE):
            optimizer.zero_grad()
            model.loss(*batch.T).backward()
            optimizer.step()
    nodes = torch.nn.functional.normalize(model.node_emb.weight.detach())
    return nodes, model.rel_emb.weight.detach()


def link_prediction(
    nodes: torch.Tensor, relations: torch.Tensor, known: np.ndarray, held_out: np.ndarray
) -> dict[str, float]:
    """Rank each held-out tail among all nodes, less its head and the head's other true tails.

    The baseline ranks nodes by how often they are the tail of that relation.
    """
    if not len(held_out):
        return {"held_out": 0}
    others = _true_tails(np.concatenate([known, held_out]), held_out[:, 0])
    popularity = {
        relation: np.bincount(known[known[:, 1] == relation, 2], minlength=len(nodes))
        for relation in set(held_out[:, 1].tolist())
    }
    ranks, baseline = [], []
    for head, relation, tail in held_out.tolist():
        skipped = [head, *others[head, relation]]
        # Between unit vectors, the nearest to a point is the one with the largest dot product.
        closeness = (nodes @ (nodes[head] + relations[relation])).numpy()
        ranks.append(_rank(closeness, tail, skipped))
        baseline.append(_rank(popularity[relation], tail, skipped))
    return {"held_out": len(ranks), **_summary(ranks, ""), **_summary(baseline, "baseline_")}


def _true_tails(edges: np.ndarray, heads: np.ndarray) -> dict[tuple[int, int], list[int]]:
    tails = defaultdict(list)
    for head, relation, tail in edges[np.isin(edges[:, 0], heads)].tolist():
        tails[head, relation].append(tail)
    return tails


def _rank(scores: np.ndarray, answer: int, skipped: list[int]) -> float:
    rivals = np.delete(scores, skipped)
    return float(1 + np.sum(rivals > scores[answer]) + np.sum(rivals == scores[answer]) / 2)


def _summary(ranks: list[float], prefix: str) -> dict[str, float]:
    values = np.array(ranks)
    return {
        f"{prefix}mrr": float(np.mean(1 / values)),
        f"{prefix}hits_at_10": float(np.mean(values <= 10)),
        f"{prefix}median_rank": float(np.median(values)),
    }
