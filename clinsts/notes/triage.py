"""Sort an input's files into tables, notes of their own, and what is passed over."""

import re
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

from clinsts.errors import ClinstsError
from clinsts.notes.columns import has_field
from clinsts.notes.files import File, open_bytes, suffix
from clinsts.notes.findings import Findings
from clinsts.notes.formats import delimited, json_records, parquet
from clinsts.notes.formats.folder import DOCUMENT_SUFFIXES, NOTE_SUFFIXES
from clinsts.notes.options import ReadOptions
from clinsts.notes.order import natural_key

KNOWN = ".csv, .tsv, .xlsx, .jsonl, .ndjson, .json, .parquet, .txt, .html, .rtf or .zip"
_TABLE_FORMATS = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".psv"), "delimited"),
    **dict.fromkeys((".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".parquet", ".pq"), "parquet"),
    **dict.fromkeys((".xlsx", ".xlsm"), "workbook"),
    ".zip": "zip",
}
# Any other extension is not named in the summary: it might be the end of someone's name.
_NAMED_SUFFIXES = (*DOCUMENT_SUFFIXES, ".zip", ".xls", ".xml", ".hl7", ".md", ".tar", ".zst", ".7z")
_HIDDEN = re.compile(r"(^|/)([._]|~\$)")
_MANIFEST = re.compile(r"(^|/)(manifest\.json|log\.ndjson)$", re.I)
_PAPERWORK = re.compile(
    r"(^|/)((readme|licen[cs]e|notice|changelog|robots|sha256sums)(\.txt)?|index\.html)$", re.I
)
# More loose files than this are notes; fewer are opened to see whether they are tables.
MOST_FILES_OPENED = 200
_LARGEST_NOTE_FILE = 8 << 20
_LARGEST_EMPTY_FILE = 200


def formats(
    files: list[File], options: ReadOptions, findings: Findings
) -> Iterator[tuple[File, str]]:
    files = without_clutter(files, findings)
    few_loose = sum(file.is_loose for file in files) <= MOST_FILES_OPENED
    has_notes = any(suffix(file.uri) in NOTE_SUFFIXES for file in files)
    stems = set(map(_stem, files))
    for file in sorted(files, key=lambda file: natural_key(file.relative)):
        ending = suffix(file.uri)
        form = None if ending == ".zip" and file.unpack else _TABLE_FORMATS.get(ending)
        if form and _is_side_table(file, form, stems, options):
            findings.pass_over("side tables with no text column")
        elif form:
            yield file, form
        elif ending in NOTE_SUFFIXES:
            may_be_table = (file.is_loose and few_loose) or file.size > _LARGEST_NOTE_FILE
            yield file, (may_be_table and _table_format(file, options)) or "folder"
        elif file.named:
            raise ClinstsError(f"cannot read {file.uri}: save it as {KNOWN}")
        elif ending in DOCUMENT_SUFFIXES and has_notes and not file.is_loose:
            yield file, "folder"
        else:
            named = ending in _NAMED_SUFFIXES
            findings.pass_over(f"{ending} files" if named else "files of other kinds")


def without_clutter(files: list[File], findings: Findings) -> list[File]:
    """A `notice.txt` in a patient's folder is a note. At the top, or by tables, it is paperwork."""
    visible = [file for file in files if file.named or not _HIDDEN.search(file.relative)]
    findings.pass_over("hidden files", len(files) - len(visible))
    papers = {file for file in visible if not file.named and _PAPERWORK.search(file.relative)}

    def tops(suffixes: Collection[str]) -> set[str]:
        return {
            _top(file) for file in visible if file not in papers and suffix(file.uri) in suffixes
        }

    only_tables = tops(_TABLE_FORMATS.keys() - {".zip"}) - tops(NOTE_SUFFIXES) if papers else set()
    papers = {file for file in papers if file.is_loose or _top(file) in only_tables}
    papers.update(file for file in visible if not file.named and _MANIFEST.search(file.relative))
    findings.pass_over("README, licence and manifest files", len(papers))
    return [file for file in visible if file not in papers]


def without_empty_tables(found: dict[File, str], findings: Findings) -> dict[File, str]:
    """An empty shard beside others is no fault. By itself, it may not have been written yet."""
    has_tables = any(form != "folder" for form in found.values())
    rest = {
        file: form
        for file, form in found.items()
        if not ((form != "folder" or (file.is_loose and has_tables)) and _is_empty(file))
    }
    if not rest:
        return found
    findings.pass_over("empty files", len(found) - len(rest))
    return rest


def _is_empty(file: File) -> bool:
    if file.size > _LARGEST_EMPTY_FILE:
        return False
    try:
        with open_bytes(file) as stream:
            return not stream.read(_LARGEST_EMPTY_FILE).strip(b'\r\n "\x1a\x00\xef\xbb\xbf\xff\xfe')
    except ClinstsError:
        return False


def _top(file: File) -> str:
    return file.relative.partition("/")[0]


def _stem(file: File) -> str:
    return str(PurePosixPath(file.uri.lower().removesuffix(".gz")).with_suffix(""))


def _is_side_table(file: File, form: str, stems: set[str], options: ReadOptions) -> bool:
    """Such as MIMIC's `discharge_detail`, or OMOP's `note_nlp` beside `note`."""
    main, _, part = _stem(file).rpartition("_")
    if form not in ("delimited", "parquet") or not (
        part in ("detail", "details") or (part.isalpha() and main in stems)
    ):
        return False
    try:
        names = parquet.names(file) if form == "parquet" else delimited.names(file, options)
    except ClinstsError:
        return False
    lacks = not has_field(names, "text", options) and not has_field(names, "timestamp", options)
    return lacks and has_field(names, "note_id", options)


def _table_format(file: File, options: ReadOptions) -> str | None:
    """A `.txt` or `.json` file may hold one note or a table of them."""
    try:
        if suffix(file.uri) == ".txt" and delimited.is_table(file, options):
            return "delimited"
        if suffix(file.uri) == ".json" and json_records.is_table(file, options):
            return "json"
    except (ClinstsError, MemoryError):
        # Reading it will say what is wrong, without holding up the other files.
        return "json" if suffix(file.uri) == ".json" else None
    return None
