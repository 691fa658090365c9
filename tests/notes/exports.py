"""Write small exports, and read them as a run does."""

import base64
import io
import json
import zipfile
from types import SimpleNamespace

from clinsts.notes.findings import Findings
from clinsts.notes.options import ReadOptions
from clinsts.notes.read import check_source, read_source
from clinsts.notes.sources import find_sources

NAMES = ["note_id", "patient_id", "timestamp", "text"]


def read_inputs(*inputs, **settings):
    options, findings = ReadOptions(**settings), Findings()
    found = SimpleNamespace(notes=[], rejects=[], batches=0)
    for source in find_sources(inputs, options, findings):
        check_source(source, options)
        for notes, rejects in read_source(source, options, findings):
            found.notes += notes.to_pylist()
            found.rejects += rejects.to_pylist()
            found.batches += 1
    found.column = lambda name: [note[name] for note in found.notes]
    found.reasons = [(reject["source_row"], reject["reason"]) for reject in found.rejects]
    found.passed_over, found.statuses = dict(findings.passed_over), findings.statuses
    return found


def unquoted(*texts, separator="|"):
    """A row for each text, each of another patient."""
    rows = ([f"n{n}", f"p{n}", "2024-03-04", text] for n, text in enumerate(texts, 1))
    return "".join(separator.join(row) + "\n" for row in (NAMES, *rows))


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(**sheets):
    from openpyxl import Workbook

    book, packed = Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(packed)
    return packed.getvalue()


def binary(name, text, media_type="text/plain"):
    return {"resourceType": "Binary", "id": name} | attachment(text, media_type)["attachment"]


def attachment(text, media_type="text/plain", encoding="utf-8"):
    data = base64.b64encode(text.encode(encoding)).decode()
    return {"attachment": {"contentType": media_type, "data": data}}


def document(**changes):
    return {
        "resourceType": "DocumentReference",
        "id": "d1",
        "status": "current",
        "type": {"coding": [{"code": "11506-3", "display": "Progress note"}]},
        "subject": {"reference": "Patient/p1"},
        "date": "2024-03-04T09:00:00-05:00",
        "author": [{"reference": "Practitioner/7", "display": "Author A"}],
        "custodian": {"display": "Ward 4"},
        "context": {"encounter": [{"reference": "Encounter/e1"}]},
        "content": [attachment("Afebrile.")],
    } | changes


def ndjson(*resources):
    return "".join(json.dumps(resource) + "\n" for resource in resources)
