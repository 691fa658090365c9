"""The share of a large file that one task reads.

A text file is cut by a quick scan, which odd quoting can mislead. So each part's reader checks that
it ends where and how the next was told to begin, and otherwise the file is read whole.
"""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from typing import Any

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.notes import batch
from clinsts.notes.files import BUFFER_BYTES, LONGEST_LINE, File, locate, open_bytes, open_text
from clinsts.notes.options import ReadOptions

LINE_END = rb"(?:\r?\n|\r(?=[^\n]))"
LINE = re.compile(rb"[^\r\n]*+" + LINE_END)


@dataclass(frozen=True)
class Part:
    """`start` and `end` count bytes, or Parquet's row groups. The last part has no end."""

    start: int = 0
    first_row: int = 1
    end: int | None = None
    next_row: int | None = None
    # Whether a delimited file has shown, by its first cut, that it quotes its cells.
    is_quoting: bool = False


WHOLE = Part()


class BadCut(ClinstsError):
    """This part alone might not give the rows that the whole file does."""


class Seam(str):
    """The first line of the next part."""


def parts_at(starts: Iterable[tuple[int, int]], is_quoting: bool = False) -> list[Part]:
    """From the start and the first row of each part but the first. None for a file with no cut."""
    cuts = list(starts)
    spans = zip([(0, 1), *cuts], [*cuts, (None, None)], strict=True)
    return [Part(*start, *end, is_quoting) for start, end in spans] if cuts else []


def text_cuts(
    file: File,
    size: int,
    record: re.Pattern[bytes] = LINE,
    lines_above: int = 0,
    may_begin: Callable[[bytes], bool] = bool,
) -> Iterator[tuple[int, int]]:
    """Only at the start of a batch, since what a reject may show depends on its batch."""
    last = 0
    for number, (offset, match) in enumerate(_records(file, record, lines_above), 1):
        is_due = offset - last >= size and number > lines_above and not number % batch.BATCH_ROWS
        if is_due and not match[0].startswith(codecs.BOM_UTF8) and may_begin(match[0]):
            yield (last := offset), number


def _records(
    file: File, record: re.Pattern[bytes], lines_above: int
) -> Iterator[tuple[int, re.Match[bytes]]]:
    held, offset = b"", 0
    with open_bytes(file) as stream:
        while len(held) < LONGEST_LINE and (block := stream.read(BUFFER_BYTES)):
            held, at = held + block, 0
            while match := (LINE if lines_above > 0 else record).match(held, at):
                yield offset + at, match
                at, lines_above = match.end(), lines_above - 1
            held, offset = held[at:], offset + at


@contextmanager
def open_lines(
    file: File, options: ReadOptions, part: Part, longest: int = LONGEST_LINE
) -> Iterator[Iterator[str]]:
    """The lines from the part's start to the file's end, of which one may be a `Seam`."""
    own = file if part == WHOLE else _between(file, part.start, part.end)
    with open_text(own, options, longest) as text:
        if part.end is None:
            yield text
            return
        with open_text(_between(file, part.end, None), options, longest) as rest:
            yield chain(text, map(Seam, islice(rest, 1)), rest)


def _between(file: File, start: int, end: int | None) -> File:
    return replace(file, unpack=partial(_open_range, file.uri, start, end or file.size))


@contextmanager
def _open_range(uri: str, start: int, end: int) -> Iterator[Any]:
    filesystem, path = locate(uri)
    with filesystem.open_input_file(path) as whole:
        yield pa.BufferedInputStream(whole.get_stream(start, end - start), BUFFER_BYTES)
