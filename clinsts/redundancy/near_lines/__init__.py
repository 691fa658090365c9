"""What stands, told without a model: a near line with facts of its own outdates a copy."""

from clinsts.redundancy.near_lines.evidence import NearLines

__all__ = ["NearLines"]
