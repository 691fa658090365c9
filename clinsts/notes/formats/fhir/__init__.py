"""Flatten a FHIR DocumentReference or DiagnosticReport into our own layout."""

import re
from collections.abc import Iterator
from typing import Any

from clinsts.notes.columns import FILED_COLUMN
from clinsts.notes.findings import Findings
from clinsts.notes.formats.fhir.attachments import Fetch, Unreadable, text_of
from clinsts.notes.formats.fhir.elements import (
    at,
    contained,
    label,
    listed,
    split_reference,
    string,
    whole_date,
)
from clinsts.notes.schema import RETRACTED, SUPERSEDED

NOT_NOTES = "FHIR resources that are not notes"
_DOCUMENT, _REPORT, _DELETION = "DocumentReference", "DiagnosticReport", "(deletion)"
# When the care was given comes first. The last is when the server indexed or issued the note.
_TIMES = {
    _DOCUMENT: (
        "context.period.start",
        "period.start",
        "content.attachment.creation",
        "created",
        "date",
        "indexed",
    ),
    _REPORT: ("effectiveDateTime", "effectivePeriod.start", "presentedForm.creation", "issued"),
}


def is_resource(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("resourceType"), str)


def unbundled(value: Any) -> Iterator[Any]:
    """The entries of a Bundle, and of those within it. Any other value is itself."""
    pending = [value]
    while pending:
        value = pending.pop()
        if is_resource(value) and value["resourceType"] == "Bundle":
            pending += map(_entry, reversed(listed(value.get("entry"))))
        else:
            yield value


def _entry(entry: Any) -> Any:
    if string(entry, "request", "method").upper() == "DELETE":
        return {"resourceType": _DELETION, "url": string(entry, "request", "url")}
    resource, url = at(entry, "resource"), string(entry, "fullUrl")
    if is_resource(resource) and url.startswith("urn:uuid:"):
        return {"id": url.removeprefix("urn:uuid:"), "fullUrl": url} | resource
    return resource


def read_resource(
    resource: dict[str, Any], fetch: Fetch, servers: dict[str, str], findings: Findings
) -> tuple[dict[str, Any], str | None] | None:
    """A note's fields, and the reason if it cannot be read. None for what is not a note.

    `servers` remembers where each patient id that named a server came from.
    """
    kind = resource["resourceType"]
    if kind == _DELETION and (deleted := _note_id(string(resource, "url"))):
        findings.set_status(deleted, RETRACTED)
        return None
    if kind != _DOCUMENT and not (kind == _REPORT and _has_prose(resource)):
        findings.pass_over(
            "FHIR deletions of what is not a note" if kind == _DELETION else NOT_NOTES,
            kind != "Binary",
        )
        return None
    fields = _fields(resource, kind)
    server, patient = _patient(resource, fields["note_id"])
    if server and servers.setdefault(patient, server) != server:
        return fields, "two servers use its patient's id: give each server a result of its own"
    fields["patient_id"] = patient
    is_retracted = fields["status"] == "entered-in-error"
    try:
        fields["text"] = _text(resource, kind, fetch, findings)
    except Unreadable as reason:
        # A retraction counts even when its text has been withdrawn.
        return fields, None if is_retracted else str(reason)
    for relation in [] if is_retracted else listed(resource.get("relatesTo")):
        code = string(relation, "code") or string(relation, "code", "coding", "code")
        replaced = _note_id(string(relation, "target", "reference"))
        if code == "replaces" and replaced and replaced != fields["note_id"]:
            findings.set_status(replaced, SUPERSEDED)
    return fields, None


def _has_prose(report: dict[str, Any]) -> bool:
    return bool(report.get("presentedForm") or string(report, "conclusion"))


def _note_id(reference: str) -> str | None:
    """A report's id has a prefix, since a document may have the same one."""
    if document := split_reference(reference, _DOCUMENT):
        return document[1]
    report = split_reference(reference, _REPORT)
    return f"{_REPORT}/{report[1]}" if report else None


def _fields(resource: dict[str, Any], kind: str) -> dict[str, Any]:
    name, version = string(resource, "id"), string(resource, "meta", "versionId")
    times = [
        whole_date(time) for path in _TIMES[kind] if (time := string(resource, *path.split(".")))
    ]
    retracted = "entered-in-error" in (resource.get("status"), resource.get("docStatus"))
    encounter = (
        at(resource, "context", "encounter") or resource.get("encounter") or resource.get("context")
    )
    visit = string(encounter, "reference") or string(encounter, "identifier", "value")
    return {element: label(value) for element, value in resource.items()} | {
        "note_id": f"{_REPORT}/{name}" if name and kind == _REPORT else name,
        "patient_id": None,
        "timestamp": times[0] if times else None,
        # The notes of one stay may all have its start for their time.
        FILED_COLUMN: next((time for time in times if time != times[0]), None),
        "note_type": label(resource.get("type") or resource.get("code")),
        "author": label(
            resource.get("author")
            or resource.get("resultsInterpreter")
            or resource.get("performer")
        ),
        "encounter_id": (split_reference(visit, "Encounter") or ("", visit))[1],
        "status": "entered-in-error" if retracted else string(resource, "status"),
        # FHIR allows any version label, and only numbers have an order.
        "version": version if re.fullmatch(r"[0-9]{1,18}", version) else None,
        "text": None,
    }


def _patient(resource: dict[str, Any], note_id: str) -> tuple[str, str]:
    """The server, if one is named, and the id."""
    subject = resource.get("subject")
    reference = string(subject, "reference")
    if reference and not reference.startswith("#"):
        return split_reference(reference, "Patient") or ("", reference)
    identifiers = [
        *listed(at(subject, "identifier")),
        *listed(at(contained(resource, reference), "identifier")),
    ]
    for identifier in identifiers:
        if value := string(identifier, "value").strip():
            issuer = string(identifier, "system") or label(at(identifier, "assigner"))
            return "", f"{issuer}|{value}" if issuer else value
    # A contained patient's id means nothing outside its note.
    return "", reference and f"{note_id}{reference}"


def _text(resource: dict[str, Any], kind: str, fetch: Fetch, findings: Findings) -> str:
    if kind == _DOCUMENT:
        attachments = [at(content, "attachment") for content in listed(resource.get("content"))]
        return text_of(attachments, resource, fetch, findings)
    forms, conclusion = listed(resource.get("presentedForm")), string(resource, "conclusion")
    text = text_of(forms, resource, fetch, findings) if forms else ""
    is_said = " ".join(conclusion.split()) in " ".join(text.split())
    return text if is_said else f"{text}\n\n{conclusion}".lstrip("\n")
