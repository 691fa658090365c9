"""The records of a JSON file, whether it has one on each line or is one document."""

import json
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice, takewhile
from typing import Any, TextIO, cast

from clinsts.notes.files import (
    END_OF_FILE,
    DamagedFile,
    File,
    IncompleteFile,
    open_text,
    suffix,
    wrong_encoding,
)
from clinsts.notes.formats import fhir
from clinsts.notes.formats.delimited.run_ons import FOOTER
from clinsts.notes.options import ReadOptions
from clinsts.notes.parts import WHOLE, Part, Seam, open_lines, parts_at, text_cuts

MAX_DOCUMENT_BYTES = 256 << 20
_INVALID, ROW_COUNT = object(), object()

# Numbers stay as they were written, since they may be ids.
_loads = partial(
    json.loads, parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False
)


def cut(file: File, options: ReadOptions, size: int) -> list[Part]:
    with open_text(file, options, MAX_DOCUMENT_BYTES) as text:
        head = [line for _, line in islice(_numbered(text, 1), 2)]
    return [] if not head or _opens_document(file, head) else parts_at(text_cuts(file, size))


def read_values(file: File, options: ReadOptions, part: Part = WHOLE) -> Iterator[tuple[int, Any]]:
    """Each record with its line number, or with its place in the document's list."""
    with open_lines(file, options, part, MAX_DOCUMENT_BYTES) as text:
        lines = _numbered(takewhile(lambda line: not isinstance(line, Seam), text), part.first_row)
        head = list(islice(lines, 2))
        if not head and part == WHOLE:
            raise IncompleteFile.at(file.uri, "is empty")
        if head and not part.start and "\0" in head[0][1][:4]:
            raise wrong_encoding(file.uri, options)
        if part == WHOLE and _opens_document(file, [line for _, line in head]):
            start = "".join(line for _, line in head)
            del head
            yield from enumerate(_members(_document(file.uri, start, cast(TextIO, text))), 1)
            return
        for number, line in chain(head, lines):
            value = _parse(line)
            if value is _INVALID and FOOTER.fullmatch(line[:200]):
                value = ROW_COUNT
            elif value is _INVALID and line[-1] not in "\r\n" and line.lstrip()[0] in "{[":
                raise IncompleteFile.at(file.uri, f"ends in the middle of line {number}")
            yield from ((number, member) for member in _members(value))


def _numbered(lines: Iterable[str], first: int) -> Iterator[tuple[int, str]]:
    """Those that are not blank."""
    stripped = (line.lstrip("\ufeff").removesuffix(END_OF_FILE) for line in lines)
    return (pair for pair in enumerate(stripped, first) if pair[1] and not pair[1].isspace())


def _opens_document(file: File, head: list[str]) -> bool:
    """A bad first line does not make JSON Lines a document."""
    first, is_list = head[0], head[0].lstrip().startswith("[")
    if first.strip() in ("{", "[") or (is_list and len(head) == 1):
        return True
    if not is_list and suffix(file.uri) != ".json":
        return False
    return _parse(first) is _INVALID and not isinstance(_parse(head[-1]), dict)


def _parse(line: str) -> Any:
    try:
        return _loads(line)
    except (ValueError, RecursionError):
        return _INVALID


def _document(uri: str, start: str, rest: TextIO) -> Any:
    blocks, size = [start], len(start)
    while block := rest.read(1 << 20):
        blocks.append(block)
        size += len(block.encode(errors="replace"))
        if size > MAX_DOCUMENT_BYTES:
            raise DamagedFile(
                f"{uri} is past the limit of {MAX_DOCUMENT_BYTES >> 20} MB for one JSON document: "
                "save it as JSON Lines"
            )
    document = "".join(blocks).rstrip(" \t\r\n" + END_OF_FILE)
    del blocks
    try:
        return _loads(document)
    except RecursionError:
        raise DamagedFile(f"{uri} is nested too deeply to be a file of notes") from None
    except json.JSONDecodeError as error:
        if error.pos >= len(document) or error.msg.startswith("Unterminated"):
            raise IncompleteFile.at(uri, "ends before its JSON does") from None
        raise DamagedFile(f"{uri} is not valid JSON at line {error.lineno}: {error.msg}") from None


def _members(value: Any) -> Iterator[Any]:
    for member in value if isinstance(value, list) else [value]:
        yield from fhir.unbundled(member)
