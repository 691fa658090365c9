"""Find redundant snippets in clinical notes without hiding a clinical change.

The names in `__all__` are the public surface. Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from clinsts.errors import ClinstsError
from clinsts.version import __version__

if TYPE_CHECKING:
    from clinsts.export.api import brief, trim
    from clinsts.pipeline.api import dedup, read_snippets
    from clinsts.pipeline.memory.api import decide
    from clinsts.pipeline.memory.chart import Chart
    from clinsts.redundancy.compare import compare
    from clinsts.scoring.load import load_scorer

__all__ = [
    "Chart",
    "ClinstsError",
    "__version__",
    "brief",
    "compare",
    "decide",
    "dedup",
    "load_scorer",
    "read_snippets",
    "trim",
]

# Imported on first use, so that `--help` and the scorer never pay for Ray.
_HOMES = {
    "Chart": "clinsts.pipeline.memory.chart",
    "brief": "clinsts.export.api",
    "compare": "clinsts.redundancy.compare",
    "decide": "clinsts.pipeline.memory.api",
    "dedup": "clinsts.pipeline.api",
    "load_scorer": "clinsts.scoring.load",
    "read_snippets": "clinsts.pipeline.api",
    "trim": "clinsts.export.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'clinsts' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
