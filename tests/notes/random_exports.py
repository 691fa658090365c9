"""Random notes with awkward text, saved in each format, some of their rows spoilt.

Every word of a note is unique and begins with `zq`, so that it can be traced wherever it lands.
"""

import csv
import io
import json
import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

from tests.notes.exports import NAMES, attachment, document, ndjson, workbook, zipped

_BETWEEN = [" "] * 12 + [". ", ", ", ",", "\n", "\n\n", "\r\n", ' "', '" ', "<", "<br>", "; ", "\\"]
_SPOILT = [
    {"patient_id": "null"},
    {"patient_id": "1.23457e+11"},
    {"patient_id": ""},
    {"note_id": ""},
    {"timestamp": "soon"},
    {"text": r"{\rtf1 zqspoilt \u99999999999?}"},
]


@dataclass
class Export:
    rows: list[dict]
    good: list[dict]
    files: dict[str, bytes]


def words(text):
    return re.findall(r"zq[a-z]+", str(text))


def random_export(form, rng, between=_BETWEEN):
    if form == "unquoted with commas":
        # Nothing can tell a comma in the text from one between cells.
        good_between = [mark for mark in between if "," not in mark]
    else:
        good_between = between
    name_of = rng.choice([str, "n{}".format, "{}-DS-1".format])
    rows, good = [], []
    for number in range(1, rng.randint(8, 16)):
        is_spoilt = number > 1 and rng.random() < 0.25
        text = _text(number, rng, between if is_spoilt else good_between)
        row = dict(
            zip(
                NAMES,
                [name_of(number), str(rng.randint(100, 104)), f"2024-03-{number:02}", text],
                strict=True,
            )
        )
        rows.append(row | rng.choice(_SPOILT) if is_spoilt else row)
        good += [] if is_spoilt else [row]
    files = FORMS[form](rows, rng)
    saved = {n: c.encode() if isinstance(c, str) else c for n, c in files.items()}
    return Export(rows, good, saved)


def _text(number, rng, between):
    own = (f"zq{chr(97 + number)}{chr(97 + place)}" for place in range(rng.randint(2, 9)))
    text = "".join(rng.choice(between) + word for word in own).lstrip(" .,;\r\n")
    if text.startswith('"'):
        # Closed again, it could not be told from a quoted cell.
        return '"' + text.replace('"', "")
    return text + rng.choice(["", ".", ".", " 5'10\""])


def _cells(rows):
    return [NAMES, *(list(row.values()) for row in rows)]


def _quoted(rows, rng):
    saved, quoting = io.StringIO(), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(saved, delimiter=rng.choice(",;|\t"), quoting=quoting).writerows(_cells(rows))
    return {"a.csv": saved.getvalue()}


def _unquoted(separator):
    return lambda rows, _: {"a.csv": "".join(separator.join(row) + "\n" for row in _cells(rows))}


def _split_over_rows(rows, rng):
    pieces = [
        row | {"line": line, "text": piece}
        for row in rows
        for line, piece in enumerate(
            row["text"].splitlines(True) if row["note_id"] else [row["text"]], 1
        )
    ]
    rng.shuffle(pieces)
    return {"a.jsonl": ndjson(*pieces)}


def _parquet(rows, _):
    saved = io.BytesIO()
    pq.write_table(pa.Table.from_pylist(rows), saved)
    return {"a.parquet": saved.getvalue()}


def _fhir(rows, _):
    documents = (
        document(
            id=row["note_id"],
            subject={"reference": f"Patient/{row['patient_id']}"},
            date=row["timestamp"],
            content=[attachment(row["text"])],
        )
        for row in rows
    )
    return {"DocumentReference.ndjson": ndjson(*documents)}


def _folder(rows, _):
    return {
        f"{number}.json": json.dumps(row | {"note_id": row["note_id"] or "x"})
        for number, row in enumerate(rows)
    }


FORMS = {
    "quoted": _quoted,
    "unquoted with bars": _unquoted("|"),
    "unquoted with commas": _unquoted(","),
    "split over rows": _split_over_rows,
    "json lines": lambda rows, _: {"a.jsonl": ndjson(*rows)},
    "json list": lambda rows, _: {"a.json": json.dumps(rows, indent=1)},
    "parquet": _parquet,
    "workbook": lambda rows, _: {"a.xlsx": workbook(Notes=_cells(rows))},
    "zip": lambda rows, rng: {"a.zip": zipped(_quoted(rows, rng))},
    "fhir": _fhir,
    "folder": _folder,
}


def flags_for(form):
    return {"line_column": "line"} if form == "split over rows" else {}


def damaged(content, rng):
    """Cut, or with a few bytes lost or added."""
    start = rng.randrange(len(content) + 1)
    junk = rng.choice([b"", b'"', b"\n", b",", b"|", b"\xff", b"\0", b"{", b"]", b"\\"])
    end = start + rng.choice([0, 0, 1, 3, 30, len(content)])
    return content[:start] + junk + content[end:]
