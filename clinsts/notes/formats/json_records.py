"""JSON records as rows: notes in our own layout, and FHIR resources."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import Any

from clinsts.notes.batch import Row
from clinsts.notes.columns import KNOWN_NAMES, NO_TEXT, check_columns, key, keys_for, wanted_keys
from clinsts.notes.fields import is_retraction
from clinsts.notes.files import (
    DamagedFile,
    File,
    open_text,
)
from clinsts.notes.findings import Findings
from clinsts.notes.formats import fhir
from clinsts.notes.formats.delimited.run_ons import FURNITURE
from clinsts.notes.formats.fhir.binaries import Binaries
from clinsts.notes.formats.json_values import ROW_COUNT, read_values
from clinsts.notes.options import ReadOptions
from clinsts.notes.parts import WHOLE, BadCut, Part

_NAMES_WITHIN = 200


@dataclass(frozen=True)
class Reading:
    options: ReadOptions
    findings: Findings
    binaries: Binaries | None = None
    servers: dict[str, str] = field(default_factory=dict)


def is_table(file: File, options: ReadOptions) -> bool:
    with open_text(file, options) as text:
        start = text.read(4096).lstrip()
    return start.startswith("[") or len(list(islice(read_values(file, options), 2))) > 1


def read_rows(file: File, reading: Reading, part: Part = WHOLE) -> Iterator[Row]:
    _check_names(file, reading.options)
    return to_rows(file, read_values(file, reading.options, part), reading, part != WHOLE)


def _check_names(file: File, options: ReadOptions) -> None:
    names: dict[str, str] = {}
    records = objects = 0
    for _, value in islice(read_values(file, options), _NAMES_WITHIN):
        if fhir.is_resource(value):
            return
        records += 1
        if isinstance(value, dict):
            objects += 1
            names |= {key(name): name for name in value}
    if objects:
        check_columns(file.uri, list(names.values()), options)
    elif records:
        raise DamagedFile(f"{file.uri} holds no JSON objects: write one note on each line")


def to_rows(
    file: File, values: Iterable[tuple[int, Any]], reading: Reading, is_part: bool = False
) -> Iterator[Row]:
    def fetch(name: str) -> Any:
        if is_part:
            raise BadCut("its attachments are in other resources")
        return reading.binaries and reading.binaries.get(file, name)

    for number, value in values:
        if value is ROW_COUNT:
            reading.findings.pass_over(FURNITURE)
        elif not isinstance(value, dict):
            yield Row(file.uri, number, problem="not a valid JSON object")
        elif not fhir.is_resource(value):
            yield _row(file, number, value, reading.options)
        elif note := fhir.read_resource(value, fetch, reading.servers, reading.findings):
            if is_part and reading.servers:
                raise BadCut("its patients' ids name a server")
            row = _row(file, number, note[0], reading.options)
            row.problem = note[1]
            yield row


def _row(file: File, number: int, record: dict[str, Any], options: ReadOptions) -> Row:
    """Records may differ in their names, so each field goes under its best one."""
    names, aliases, texts = _plan(tuple(record), options)
    row = Row(file.uri, number, {name: cell(record[written]) for written, name in names})
    if len(row.cells) < len(names) and any(cell(record[w]) != row.cells[n] for w, n in names):
        row.problem = "two of its fields have one name"
    row.cells |= {best: row.cells[name] for best, name in aliases}
    if len(texts) > 1:
        row.cells[texts[0]] = next(filter(None, map(row.cells.get, texts)), None)
    elif not texts and not is_retraction(row.cells.get(keys_for("status", options)[0])):
        row.problem = NO_TEXT
    return row


@lru_cache(maxsize=256)
def _plan(
    written: tuple[str, ...], options: ReadOptions
) -> tuple[list[tuple[str, str]], list[tuple[str, str]], list[str]]:
    """For records with these names: the wanted keys, the fields' aliases, and the keys of text."""
    wanted = wanted_keys(options)
    names = [(name, key(name)) for name in written if key(name) in wanted]
    present = {name for _, name in names}
    aliases = []
    for own in (keys_for(name, options) for name in KNOWN_NAMES if name != "timestamp"):
        aliases += [(own[0], name) for name in own if name in present][:1]
    return names, aliases, [name for name in keys_for("text", options) if name in present]


def resources(file: File, options: ReadOptions) -> Iterator[dict[str, Any]]:
    return (value for _, value in read_values(file, options) if fhir.is_resource(value))


def cell(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list) and all(isinstance(line, str) for line in value):
        return "\n".join(value)
    return json.dumps(value, ensure_ascii=False)
