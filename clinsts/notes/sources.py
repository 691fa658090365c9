"""Turn the user's inputs into units of reading, and know each by its content."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from clinsts.errors import ClinstsError
from clinsts.notes.files import BUFFER_BYTES, open_bytes, suffix
from clinsts.notes.findings import Findings
from clinsts.notes.formats import delimited, json_records
from clinsts.notes.formats.folder import DOCUMENT_SUFFIXES, NOTE_SUFFIXES
from clinsts.notes.listing import File, list_files
from clinsts.notes.options import ReadOptions
from clinsts.notes.order import natural_key

_TABLE_FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "delimited"),
    **dict.fromkeys((".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
}
_KNOWN = ".csv, .tsv, .jsonl, .ndjson, .json, .parquet, .txt, .html or .rtf, gzipped or not"
_FILES_PER_SOURCE = 2000
# More loose files than this are notes; fewer are opened to see whether they are tables.
_MOST_FILES_OPENED = 200
_LARGEST_NOTE_FILE = 8 << 20


@dataclass(frozen=True)
class Source:
    """One table, or a group of files that each hold a note."""

    format: str
    files: tuple[File, ...]
    # Of a Parquet file: which share of its row groups to read, and of how many shares.
    part: tuple[int, int] | None = None

    @property
    def uri(self) -> str:
        if len(self.files) == 1:
            return self.files[0].uri
        levels = zip(*(file.uri.split("/") for file in self.files), strict=False)
        return "/".join(names[0] for names in takewhile(lambda n: len(set(n)) == 1, levels))

    @property
    def size(self) -> int:
        return sum(file.size for file in self.files)

    @property
    def modified(self) -> float:
        return max(file.modified for file in self.files)


class NoNotes(ClinstsError):
    """A folder or glob with nothing to read, which for an inbox is no fault."""


def find_sources(
    inputs: Sequence[str | os.PathLike[str]], options: ReadOptions, findings: Findings | None = None
) -> list[Source]:
    tables: dict[str, Source] = {}
    notes: dict[str, File] = {}
    for uri in (os.fspath(path) for path in inputs):
        found = list(_formats(list_files(uri), options))
        if not found:
            raise NoNotes(f"no notes in {uri}: expected files that end in {_KNOWN}")
        for file, form in found:
            if form == "folder":
                notes.setdefault(file.uri, file)
            else:
                tables.setdefault(file.uri, Source(form, (file,)))
    singles = tuple(notes.values())
    starts = range(0, len(singles), _FILES_PER_SOURCE)
    groups = [Source("folder", singles[start : start + _FILES_PER_SOURCE]) for start in starts]
    return [*tables.values(), *groups]


def fingerprint(source: Source) -> str:
    """The same for a table under any name, gzipped or not."""
    digest = hashlib.sha256()
    for file in source.files:
        if source.format == "folder":
            # Here the path is content: it gives the note its id and patient.
            digest.update(f"\0{file.root_name}/{file.relative}\0".encode())
        with open_bytes(file.uri) as stream:
            while block := stream.read(BUFFER_BYTES):
                digest.update(block)
    return digest.hexdigest()


def _formats(files: list[File], options: ReadOptions) -> Iterator[tuple[File, str]]:
    few_loose = sum("/" not in file.relative for file in files) <= _MOST_FILES_OPENED
    has_notes = any(suffix(file.uri) in NOTE_SUFFIXES for file in files)
    for file in sorted(files, key=lambda file: natural_key(file.relative)):
        ending, loose = suffix(file.uri), "/" not in file.relative
        if ending in _TABLE_FORMATS:
            yield file, _TABLE_FORMATS[ending]
        elif ending in NOTE_SUFFIXES:
            may_be_table = (loose and few_loose) or file.size > _LARGEST_NOTE_FILE
            yield file, (may_be_table and _table_format(file, options)) or "folder"
        elif file.named:
            raise ClinstsError(f"cannot read {file.uri}: save it as {_KNOWN}")
        elif ending in DOCUMENT_SUFFIXES and has_notes and not loose:
            yield file, "folder"


def _table_format(file: File, options: ReadOptions) -> str | None:
    """A `.txt` or `.json` file may hold one note or a table of them."""
    try:
        if suffix(file.uri) == ".txt" and delimited.is_table(file.uri, options):
            return "delimited"
        if suffix(file.uri) == ".json" and json_records.is_table(file.uri, options):
            return "json"
    except ClinstsError:
        # Reading it will say what is wrong, without holding up the other files.
        return "json" if suffix(file.uri) == ".json" else None
    return None
