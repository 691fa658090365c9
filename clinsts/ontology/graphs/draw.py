"""Draw the concept graphs of two sentences side by side."""

import textwrap
from pathlib import Path
from typing import Any

from clinsts.errors import ClinstsError
from clinsts.extras import require_extra
from clinsts.ontology.graphs.from_mesh import mesh_terminology
from clinsts.ontology.graphs.paths import ConceptGraph
from clinsts.ontology.reading import model_text

FORMATS = (".png", ".svg", ".pdf")
COLOURS = {
    "named in both sentences": "#8fd3b6",
    "named in this one only": "#ffc46b",
    "on a shortest path": "#eeeeee",
}
SHARED, OWN, BETWEEN = COLOURS.values()
TITLE_WIDTH = 70


def draw_pair(earlier: str, later: str, path: str) -> None:
    """Write a PNG, SVG or PDF file, as the name's ending says."""
    if Path(path).suffix.lower() not in FORMATS:
        raise ClinstsError(f"Cannot draw to {path}. End the name in one of {', '.join(FORMATS)}.")
    require_extra("graph", "matplotlib", "networkx")
    try:
        pair_figure(earlier, later).savefig(path)
    except OSError as error:
        raise ClinstsError(f"Cannot write {path}: {error.strerror}. Check the path.") from None


def pair_figure(earlier: str, later: str) -> Any:
    from matplotlib.figure import Figure
    from matplotlib.patches import Patch

    terminology = mesh_terminology()
    graphs = [terminology.graph(model_text(text)) for text in (earlier, later)]
    shared = set(graphs[0].mentioned) & set(graphs[1].mentioned)
    inches = min(24, max(6, 1.8 * max(len(graph.nodes) for graph in graphs) ** 0.5))
    figure = Figure(figsize=(2 * inches, inches), layout="constrained")
    titles = (f"Earlier: {earlier}", f"Later: {later}")
    for axes, title, graph in zip(figure.subplots(1, 2), titles, graphs, strict=True):
        lines = textwrap.fill(title, TITLE_WIDTH, max_lines=4)
        axes.set_title(lines, fontsize=10, parse_math=False)
        axes.set(xlim=(-1.25, 1.25), ylim=(-1.15, 1.15), xticks=[], yticks=[])
        _draw_graph(axes, graph, terminology.names, shared)
    key = [Patch(color=colour, label=label) for label, colour in COLOURS.items()]
    figure.legend(handles=key, loc="outside lower center", ncols=len(key), frameon=False)
    return figure


def _draw_graph(axes: Any, graph: ConceptGraph, names: list[str], shared: set[int]) -> None:
    if not graph.nodes:
        axes.text(0, 0, "no MeSH concept", ha="center")
        return
    places = _layout(graph)
    for first, second in graph.edges:
        axes.plot(*zip(places[first], places[second], strict=True), color="#999999", linewidth=1)
    for node in graph.nodes:
        colour = BETWEEN if node in graph.between else SHARED if node in shared else OWN
        box = {"boxstyle": "round", "facecolor": colour, "edgecolor": "none"}
        label = textwrap.fill(names[node], 16, max_lines=4, break_long_words=False)
        axes.text(*places[node], label, ha="center", va="center", fontsize=7, bbox=box)


def _layout(graph: ConceptGraph) -> dict[int, Any]:
    import networkx

    network = networkx.Graph(graph.edges)
    network.add_nodes_from(graph.nodes)
    lengths = dict(networkx.shortest_path_length(network))
    # Unconnected concepts count as far apart, but not so far that the rest shrinks to a point.
    far = 1 + max(max(row.values()) for row in lengths.values()) / 2
    distances = {node: dict.fromkeys(network, far) | row for node, row in lengths.items()}
    return networkx.kamada_kawai_layout(network, dist=distances)
