"""Share a large Parquet file among tasks. In the text formats, no row can be found by its offset.

One task hashes the file, since each note is stored with that hash, and then others read its parts.
"""

import math
from dataclasses import dataclass

from clinsts.notes.files import is_gzipped
from clinsts.notes.options import ReadOptions
from clinsts.notes.sources import Source

_PART_BYTES = 64 << 20


@dataclass(frozen=True)
class Reading:
    """One task."""

    source: Source
    # Only an inbox has an order. The files of one `dedup` are parts of one delivery.
    arrival: int
    # Known already, for a part.
    file_hash: str = ""


def part_count(source: Source, options: ReadOptions) -> int:
    """0 for a source that one task reads whole."""
    if source.format != "parquet" or is_gzipped(source.uri) or options.line_column:
        return 0
    return math.ceil(source.size / _PART_BYTES) if source.size > _PART_BYTES else 0


def part_keys(key: str, count: int) -> list[str]:
    return [f"{key}/{index}" for index in range(count)]
