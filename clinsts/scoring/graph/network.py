"""The GCN that reads the two concept graphs of a pair."""

from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch_geometric.nn import GCNConv, global_mean_pool

from clinsts.ontology.graphs.paths import ConceptGraph

GraphPair = tuple[ConceptGraph, ConceptGraph]
WIDTH = 64


def _stack(graphs: Sequence[ConceptGraph]) -> dict[str, torch.Tensor]:
    """Lay graphs side by side as one disconnected graph, which is how a GCN takes a batch."""
    nodes: list[int] = []
    mentioned: list[bool] = []
    owners: list[int] = []
    edges: list[tuple[int, int]] = []
    for owner, graph in enumerate(graphs):
        place = {node: len(nodes) + offset for offset, node in enumerate(graph.nodes)}
        edges += [(place[first], place[second]) for first, second in graph.edges]
        nodes += graph.nodes
        mentioned += [True] * len(graph.mentioned) + [False] * len(graph.between)
        owners += [owner] * len(graph.nodes)
    one_way = torch.tensor(edges, dtype=torch.long).reshape(-1, 2).T
    return {
        "nodes": torch.tensor(nodes, dtype=torch.long),
        "mentioned": torch.tensor(mentioned, dtype=torch.float),
        "owners": torch.tensor(owners, dtype=torch.long),
        "edges": torch.cat([one_way, one_way.flip(0)], dim=1),
    }


class GraphEncoder(nn.Module):
    """The graphs' share of a pair's logit, the same whichever graph comes first.

    A fully connected layer over two concatenated vectors is the sum of one layer over each. Kept
    apart, the text's half is the transformer's own head, and runs on the ordinary fast path.
    """

    def __init__(self, features: torch.Tensor) -> None:
        super().__init__()
        # The features stay fixed. Most concepts in an archive never occur in the training pairs,
        # and moving only those that do would pull them away from their neighbours.
        self.register_buffer("features", features.half())
        self.first = GCNConv(features.shape[1] + 1, WIDTH)
        self.second = GCNConv(WIDTH, WIDTH)
        self.output = nn.Linear(2 * WIDTH + 1, 1, bias=False)
        nn.init.zeros_(self.output.weight)  # So that training starts from the text's own scores.

    def forward(self, pairs: Sequence[GraphPair]) -> torch.Tensor:
        graphs = [first for first, _ in pairs] + [second for _, second in pairs]
        # Half precision gains nothing at this size, and blurs the difference of two like graphs.
        with torch.autocast(self.output.weight.device.type, enabled=False):
            first, second = self._encode(graphs).chunk(2)
        cosine = torch.cosine_similarity(first, second)[:, None]
        return self.output(torch.cat([(first - second).abs(), first * second, cosine], dim=1))

    def save(self, path: Path) -> None:
        save_file(self.state_dict(), path)

    @classmethod
    def load(cls, path: Path) -> "GraphEncoder":
        weights = load_file(path)
        encoder = cls(weights["features"])
        encoder.load_state_dict(weights)
        return encoder.eval()

    def _encode(self, graphs: Sequence[ConceptGraph]) -> torch.Tensor:
        """A vector for each graph, and zeros for a sentence with no concept."""
        like = self.output.weight
        batch = {name: values.to(like.device) for name, values in _stack(graphs).items()}
        columns = self.features[batch["nodes"]], batch["mentioned"][:, None]
        nodes = torch.cat([column.to(like.dtype) for column in columns], dim=1)
        hidden = self.second(self.first(nodes, batch["edges"]).relu(), batch["edges"])
        return global_mean_pool(hidden, batch["owners"], len(graphs))
