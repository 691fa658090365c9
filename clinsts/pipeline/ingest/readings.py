"""The tasks that read a source.

One task hashes a large file, since each note is stored with that hash, and finds where to cut it.
Then others read its parts.
"""

from dataclasses import dataclass

from clinsts.notes.parts import Part
from clinsts.notes.sources import Source


@dataclass(frozen=True)
class Reading:
    """One task."""

    source: Source
    # Only an inbox has an order. The files of one `dedup` are parts of one delivery.
    arrival: int
    # Known already, for a part.
    file_hash: str = ""


def part_key(source_key: str, part: Part) -> str:
    return f"{source_key}/{part.start}-{part.end}"
