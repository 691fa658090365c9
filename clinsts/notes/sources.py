"""Turn the user's inputs into units of reading, and know each by its content."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile

from clinsts.errors import ClinstsError
from clinsts.notes import triage
from clinsts.notes.files import BUFFER_BYTES, DamagedFile, File, open_bytes, suffix
from clinsts.notes.findings import Findings
from clinsts.notes.formats.archive import open_members
from clinsts.notes.formats.fhir.binaries import export_of
from clinsts.notes.listing import list_files
from clinsts.notes.options import ReadOptions
from clinsts.notes.parts import WHOLE, Part
from clinsts.notes.paths import mark_unclear, without_wrapper

_FILES_PER_SOURCE = 2000


@dataclass(frozen=True)
class Source:
    """One table or archive, or a group of files that each hold a note."""

    format: str
    files: tuple[File, ...]
    # Files of the same export that may hold its FHIR attachments.
    companions: tuple[File, ...] = field(default=(), compare=False)
    part: Part = WHOLE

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
    findings = findings or Findings()
    found: dict[str, tuple[File, str]] = {}
    for uri in (os.fspath(path) for path in inputs):
        files = list_files(uri, findings)
        own = _formats(files, options, findings)
        # A shell's `*` names side tables one by one.
        if not own and not any(file.named for file in files):
            raise NoNotes(f"no notes in {uri}: expected files that end in {triage.KNOWN}")
        for file, form in own:
            found.setdefault(file.uri, (file, form))
    if not found:
        raise NoNotes(f"no notes in the input: expected files that end in {triage.KNOWN}")
    return _sources(dict(found.values()), findings)


@contextmanager
def unpacked(source: Source, options: ReadOptions, findings: Findings) -> Iterator[list[Source]]:
    """What an archive holds, sorted as a folder would be. Any other source is itself."""
    if source.format != "zip":
        yield [source]
        return
    with open_members(source.files[0]) as members:
        found = _formats(without_wrapper(members, source.uri), options, findings)
        if not found and source.files[0].named:
            raise NoNotes(f"no notes in {source.uri}: expected files that end in {triage.KNOWN}")
        yield _sources(dict(found), findings)


def fingerprint(source: Source) -> str:
    """The same for a table under any name, gzipped or not."""
    digest = hashlib.sha256()
    for file in source.files:
        if source.format == "folder":
            # Here the path is content: it gives the note its id and patient.
            digest.update(f"\0{file.root_name}/{file.relative}\0".encode())
        elif source.format == "zip":
            digest.update(file.relative.rpartition("/")[0].encode())
        try:
            with open_bytes(file) as stream:
                while block := stream.read(BUFFER_BYTES):
                    digest.update(block)
        except DamagedFile:
            if source.format != "folder":
                raise
    return digest.hexdigest()


def _formats(files: list[File], options: ReadOptions, findings: Findings) -> list[tuple[File, str]]:
    found = list(triage.formats(files, options, findings))
    notes = mark_unclear([file for file, form in found if form == "folder"])
    return [pair for pair in found if pair[1] != "folder"] + [(file, "folder") for file in notes]


def _sources(found: dict[File, str], findings: Findings) -> list[Source]:
    found = triage.without_empty_tables(found, findings)
    notes = tuple(file for file, form in found.items() if form == "folder")
    groups: list[tuple[str, tuple[File, ...]]]
    groups = [(form, (file,)) for file, form in found.items() if form != "folder"]
    starts = range(0, len(notes), _FILES_PER_SOURCE)
    groups += [("folder", notes[start : start + _FILES_PER_SOURCE]) for start in starts]
    exports = _attachment_files(filter(_is_json, found))

    def companions(files: Iterable[File]) -> tuple[File, ...]:
        folders = dict.fromkeys(export_of(file) for file in files if _is_json(file))
        return tuple(file for folder in folders for file in exports[folder])

    return [Source(form, files, companions(files)) for form, files in groups]


def _is_json(file: File) -> bool:
    return suffix(file.uri) in (".json", ".jsonl", ".ndjson")


def _attachment_files(files: Iterable[File]) -> dict[str, list[File]]:
    """By export, those named for Binary resources. Failing that, any that is cheap to try."""
    exports = defaultdict(list)
    for file in files:
        exports[export_of(file)].append(file)
    return {
        export: [file for file in own if "binar" in file.uri[len(export) :].lower()]
        or (own if len(own) <= triage.MOST_FILES_OPENED else [])
        for export, own in exports.items()
    }
