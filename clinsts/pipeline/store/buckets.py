"""A patient keeps one bucket for ever. A shard is the range of buckets that a file or task holds.

Every shard is a half, a quarter and so on of the whole, so two are apart or one holds the other.
"""

import hashlib
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

BUCKETS = 1 << 16


class Shard(NamedTuple):
    first: int
    last: int

    @property
    def width(self) -> int:
        return self.last - self.first + 1

    def rows(self) -> pc.Expression:
        return (pc.field("bucket") >= self.first) & (pc.field("bucket") <= self.last)

    def holds(self, bucket: int) -> bool:
        return self.first <= bucket <= self.last

    def contains(self, other: "Shard") -> bool:
        return self.first <= other.first and other.last <= self.last

    def split(self, count: float) -> list["Shard"]:
        """Where `count` is no power of two, the first shards are half as wide as the others."""
        count = min(max(1, math.ceil(count)), self.width)
        equal = 1 << (count.bit_length() - 1)
        width = self.width // equal
        edge = self.first + (count - equal) * width
        firsts = [*range(self.first, edge, width // 2 or 1), *range(edge, self.last + 1, width)]
        return [Shard(a, b - 1) for a, b in zip(firsts, [*firsts[1:], self.last + 1], strict=True)]


EVERY_BUCKET = Shard(0, BUCKETS - 1)


def bucket_of(identifier: str) -> int:
    return int.from_bytes(hashlib.sha256(identifier.encode()).digest()[:2], "big")


def buckets_of(identifiers: pa.ChunkedArray) -> pa.ChunkedArray:
    distinct = pc.unique(identifiers)
    buckets = pa.array(map(bucket_of, distinct.to_pylist()), pa.int32())
    return pc.take(buckets, pc.index_in(identifiers, distinct))


def partition(rows: pa.Table, shards: Sequence[Shard]) -> Iterator[tuple[Shard, pa.Table]]:
    """The rows of each shard that has any, one shard in memory at a time."""
    order = pc.sort_indices(rows["bucket"])
    buckets = rows["bucket"].take(order).to_numpy()
    for shard in shards:
        start, end = buckets.searchsorted([shard.first, shard.last + 1])
        if end > start:
            yield shard, rows.take(order[start:end])
