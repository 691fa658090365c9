"""Fuzz a parser for as long as asked: python -m tests.notes.fuzz PARSER SECONDS.

It prints the seed of each failure. Keep what it finds as a test.
"""

import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from clinsts.errors import ClinstsError
from clinsts.notes.markup import plain_text
from clinsts.notes.options import ReadOptions
from clinsts.notes.times import TimeReader
from tests.notes import test_properties as rules
from tests.notes.exports import attachment, binary, document, ndjson, read_inputs
from tests.notes.random_exports import damaged, flags_for, random_export, words


def read_or_refuse(files, **flags):
    """A refusal is fine, if it is one of our own and quotes no note."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            found = read_inputs(rules.saved(files, Path(folder)), **flags)
        except ClinstsError as error:
            assert "Error)" not in str(error) and not words(str(error).replace(folder, "")), error
            return None
    assert not words(str([found.rejects, found.passed_over]).replace(folder, "")), (
        "text in a reject"
    )
    return found


def exports(*forms):
    def run(rng):
        form = rng.choice(forms)
        export = random_export(form, rng)
        if found := read_or_refuse(export.files, **flags_for(form)):
            rules.check_patients_apart(export, found)
            rules.check_rows_and_words(export, found)
            rules.check_good_rows_are_read(export, found)
        read_or_refuse({n: damaged(c, rng) for n, c in export.files.items()}, **flags_for(form))

    return run


def times(rng):
    parts = ["2024", "03", "4", "31", "0", "9999", "0001", "Mar", "PM", "Z", "EST", "GMT", "٣", "²"]
    parts += [*"-/.:+T ,h", "2024-03-04", "14:30", "1899-12-30 ", "1710426600", "e9"]
    value, clock = ("".join(rng.choices(parts, k=rng.randint(1, 7))) for _ in range(2))
    options = ReadOptions(date_order="dmy", timezone=rng.choice(["UTC", "Pacific/Apia"]))
    moment = TimeReader("a", options, list).read(*rng.choice([(value,), ("2024-03-04", clock)]))
    assert moment is None or moment.tzinfo


def fhir(rng):
    odd = [None, True, 7, "", "#", "Patient/", "Binary/1", "\ud800", "2024", [], {}, [[]], [{}]]

    def spoil(value):
        if rng.random() < 0.06:
            return rng.choice(odd)
        if isinstance(value, dict):
            return {name: spoil(inner) for name, inner in value.items()}
        return list(map(spoil, value)) if isinstance(value, list) else value

    note = document(
        content=[
            attachment("<p>zqa</p>", "text/html; charset=utf-8"),
            {"attachment": {"url": "Binary/1"}},
        ],
        subject={"reference": "#p", "identifier": {"system": "s", "value": "1"}},
        contained=[{"id": "p", "identifier": [{"value": "2"}]}],
        relatesTo=[{"code": "replaces", "target": {"reference": "DocumentReference/0"}}],
    )
    report = {"resourceType": "DiagnosticReport", "id": "r", "conclusion": "zqb"}
    entries = [{"resource": note}, {"request": {"method": "DELETE", "url": "DocumentReference/1"}}]
    resources = [note, report, binary("1", "zqc"), {"resourceType": "Bundle", "entry": entries}]
    assert read_or_refuse({"a.ndjson": ndjson(note, *map(spoil, resources * 8)).encode()})


def markup(rng):
    """No word is lost, where nothing says to hide it."""
    html = (
        "< > </ <p> </p> <br> <b <td> <table> </table> </html> <body> & &# <x <!- <pre> <li> <ol>"
    )
    html += (
        " <title> <select> <sup> <s> <input> <a\tb=c> <span\tstyle=margin-top:x;> <script> <? \0"
    )
    rtf = r"{ } \par \super \strike \strike0 \plain \f1 \u181? \'b0 {\footnote \cell \\ \uc1 {\b"
    start, marks = rng.choice([("<p></p>", html), (r"{\rtf1{\fonttbl{\f1 Arial;}}", rtf)])
    own = [f"zq{letter}" for letter in "abcdefghij"]
    text = "".join(
        f"{''.join(rng.choices(marks.split(' '), k=rng.randint(0, 3)))}  {word} " for word in own
    )
    assert sorted(words(plain_text(start + text))) == own, start + text


PARSERS = {
    "csv": exports("quoted", "unquoted with bars", "unquoted with commas"),
    "lines": exports("split over rows"),
    "others": exports("json lines", "json list", "folder", "parquet"),
    "times": times,
    "fhir": fhir,
    "markup": markup,
}

if __name__ == "__main__":
    run, end = PARSERS[sys.argv[1]], time.process_time() + float(sys.argv[2])
    outcomes = Counter()
    while time.process_time() < end:
        seed = outcomes.total()
        try:
            run(random.Random(seed))
            outcomes["passed"] += 1
        except Exception as error:
            outcomes["failed"] += 1
            print(seed, ascii(error)[:300])
    print(dict(outcomes))
