"""A file that is read in parts gives exactly what it gives whole, or says that it cannot."""

import random
from dataclasses import replace

import pytest

from clinsts import ClinstsError
from clinsts.notes.cutting import cut
from clinsts.notes.findings import Findings
from clinsts.notes.options import ReadOptions
from clinsts.notes.parts import WHOLE, BadCut
from clinsts.notes.read import read_source
from clinsts.notes.sources import find_sources
from tests.notes.exports import binary, document, ndjson, unquoted
from tests.notes.random_exports import damaged, random_export

HEADER = "note_id,patient_id,timestamp,text\n"
QUOTED = 'n99,p1,2024-03-04,"a, b"\n'
SEEDS = 12


@pytest.fixture(autouse=True)
def tiny_parts(monkeypatch):
    monkeypatch.setattr("clinsts.notes.cutting.PART_BYTES", 1)
    monkeypatch.setattr("clinsts.notes.batch.BATCH_ROWS", 4)
    monkeypatch.setattr("clinsts.notes.parts.BUFFER_BYTES", 37)


def source_and_parts(path, **settings):
    options = ReadOptions(**settings)
    (source,) = find_sources([path], options)
    return source, cut(source, options)


def outcome(source, parts):
    """All that a run takes from the file, or the message that fails it."""
    notes, rejects, findings = [], [], Findings()
    try:
        for part in parts:
            for good, bad in read_source(replace(source, part=part), ReadOptions(), findings):
                notes += good.to_pylist()
                rejects += bad.to_pylist()
    except BadCut:
        raise
    except ClinstsError as error:
        return str(error)
    return notes, rejects, findings


@pytest.mark.parametrize("form", ["quoted", "unquoted with bars", "json lines", "fhir"])
def test_random_and_damaged_exports(write, form):
    compared = 0
    for seed in range(SEEDS):
        rng = random.Random(seed)
        ((name, content),) = random_export(form, rng).files.items()
        path = write(name, damaged(content, rng) if seed % 2 else content)
        try:
            source, parts = source_and_parts(path)
            in_parts = outcome(source, parts or [WHOLE])
        except ClinstsError:
            continue
        assert in_parts == outcome(source, [WHOLE]), seed
        compared += len(parts) > 1
    assert compared >= SEEDS / 3


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_no_cut_falls_on_a_quoted_line_that_looks_like_a_row(write, end):
    rows = (f'n{n},p1,2024-03-04,"Says ""hi"",\nn0,p2,2024-03-05,no\n"\n' for n in range(19))
    content = ("\ufeffNotes of March\n" + HEADER + QUOTED + "".join(rows)).replace("\n", end)
    source, parts = source_and_parts(write("a.csv", content))
    notes, rejects, findings = outcome(source, parts)
    assert (len(parts), rejects, findings.passed_over.total()) == (6, [], 1)
    assert [note["source_row"] for note in notes] == list(range(3, 23))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", HEADER + QUOTED + 'n1,p1,2024-03-04,"a\\" b\nc"\n' + QUOTED * 9),
        ("a.csv", unquoted("a\nb", *"cdefghi") + "\nExported by Ann\n"),
        ("a.ndjson", ndjson(*[document(subject={"reference": "https://a/Patient/1"})] * 9)),
        (
            "a.ndjson",
            ndjson(
                binary("b", "Afebrile."),
                *[document(content=[{"attachment": {"url": "Binary/b"}}])] * 9,
            ),
        ),
    ],
    ids=["escaped quotes", "a footer or more text", "servers", "attachments"],
)
def test_a_part_that_needs_the_rest_of_its_file_says_so(write, name, content):
    with pytest.raises(BadCut):
        outcome(*source_and_parts(write(name, content)))


def test_what_is_not_cut(write):
    rows = unquoted(*"abcdefghi")
    assert source_and_parts(write("a.csv", rows))[1]
    assert not source_and_parts(write("b.csv", rows.encode("utf-16")), encoding="utf-16")[1]
    assert not source_and_parts(write("a.json", "[\n" + '{"text": "a"},\n' * 9 + "{}]"))[1]
    assert not source_and_parts(write("c.csv", rows), line_column="line")[1]
