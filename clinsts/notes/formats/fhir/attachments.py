"""The text of a resource's attachments."""

import base64
import re
from collections.abc import Callable
from email.message import Message
from functools import lru_cache
from typing import Any

from clinsts.notes.findings import Findings
from clinsts.notes.formats.fhir.elements import at, contained, split_reference, string
from clinsts.notes.markup import html_to_text, plain_text
from clinsts.notes.schema import MAX_MARKUP_CHARS, TOO_LONG

Fetch = Callable[[str], Any]

# Of one document in several formats, the plainest is read.
_FORMS = ("text", "html", "rtf", "xml")
_DECLARED = re.compile(rb"""<(?:\?xml|meta)[^>]{0,200}?(?:encoding|charset)=["']?([\w-]+)""", re.I)
_NAMED_TYPE = re.compile(r"(application|image|audio|video)/[\w.+-]{1,80}")


class Unreadable(Exception):
    def __init__(self, reason: str, form: str | None = None) -> None:
        super().__init__(reason)
        self.form = form


def text_of(
    attachments: list[Any], resource: dict[str, Any], fetch: Fetch, findings: Findings
) -> str:
    """Every attachment that says something of its own, in their order."""
    read: list[tuple[str, str]] = []
    faults: list[Unreadable] = []
    for attachment in attachments:
        try:
            read.append(_read(attachment, resource, fetch))
        except Unreadable as fault:
            faults.append(fault)
    if not read:
        raise min(faults, key=lambda f: f.form is None, default=Unreadable("no attachment"))
    # Two of one format are not one document twice, so the note would be cut short.
    if lost := [fault for fault in faults if fault.form in dict(read)]:
        raise lost[0]
    findings.pass_over("FHIR attachments that are not readable, beside one that is", len(faults))
    if len(read) == 1:
        return read[0][1]
    by_words: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for form, text in read:
        words = re.findall(r"\w+(?:[.,/]\d+)*|[^\w\s.,:;*|•]", text)
        by_words.setdefault(tuple(words), []).append((form, text))
    plainest = (min(same, key=lambda one: _FORMS.index(one[0])) for same in by_words.values())
    return "\n\n".join(text for _, text in plainest if text.strip())


def _read(attachment: Any, resource: dict[str, Any], fetch: Fetch) -> tuple[str, str]:
    header, data, url = (string(attachment, name) for name in ("contentType", "data", "url"))
    if url and not data and (not header or _media_type(header)[0]):
        target = split_reference(url.partition("?")[0], "Binary")
        binary = contained(resource, url) or (fetch(target[1]) if target else None)
        if binary is None:
            where = "a Binary that the export lacks" if target else "outside the export"
            reason = f"the attachment's URL is {where}: export it too, or inline"
            raise Unreadable(reason, _media_type(header)[0] or "text")
        own = string(binary, "contentType")
        header = (
            header
            if "charset" in header.lower() and "charset" not in own.lower()
            else own or header
        )
        data = string(binary, "data") or string(binary, "content")
    form, media_type, charset = _media_type(header)
    if not form:
        named = media_type if _NAMED_TYPE.fullmatch(media_type) else "of an unknown type"
        raise Unreadable(f"the attachment is {named}, not text")
    if not data and at(attachment, "data") != "":
        raise Unreadable("no attachment")
    text = _decode(data, form, charset)
    converted = html_to_text(text) if form == "html" else plain_text(text, is_xml=form == "xml")
    if converted is None:
        raise Unreadable("the attachment's markup is damaged", form)
    return form, converted


@lru_cache(maxsize=64)
def _media_type(header: str) -> tuple[str | None, str, str | None]:
    """The form in which it is read, if any; the media type; and its charset."""
    message = Message()
    message["content-type"] = header[:200].encode("ascii", "replace").decode()
    media_type = message.get_content_type()
    endings = {"html": "html", "xhtml+xml": "html", "rtf": "rtf", "/xml": "xml", "+xml": "xml"}
    form = next((form for ending, form in endings.items() if media_type.endswith(ending)), None)
    if media_type.startswith("text/"):
        form = form or "text"
    return (
        None if media_type.startswith("image/") else form,
        media_type,
        message.get_content_charset(),
    )


def _decode(data: str, form: str, charset: str | None) -> str:
    if len(data) > 2 * MAX_MARKUP_CHARS:
        raise Unreadable(TOO_LONG, form)
    digits = "".join(data.split()).rstrip("=").replace("-", "+").replace("_", "/")
    try:
        content = base64.b64decode(digits + "=" * (-len(digits) % 4), validate=True)
    except ValueError:
        raise Unreadable("the attachment is not base64", form) from None
    if content.startswith(b"%PDF-"):
        raise Unreadable("the attachment is application/pdf, not text")
    if not charset and form in ("html", "xml") and (declared := _DECLARED.search(content[:2000])):
        charset = declared[1].decode()
    try:
        return content.decode(charset or "utf-8").removeprefix("\ufeff")
    except (ValueError, LookupError):
        expected = "its charset" if charset else "utf-8, and names no charset"
        raise Unreadable(f"the attachment is not in {expected}", form) from None
