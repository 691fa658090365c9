"""The scorer of kind `graph`: a transformer beside a network over concept graphs."""

from clinsts.scoring.graph.scorer import load

__all__ = ["load"]
