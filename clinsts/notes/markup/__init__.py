"""Turn HTML, RTF and C-CDA notes into plain text."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.batch import strings
from clinsts.notes.markup.cda import xml_to_text
from clinsts.notes.markup.html import html_to_text, is_html
from clinsts.notes.markup.rtf import rtf_to_text
from clinsts.notes.schema import MAX_MARKUP_CHARS

__all__ = ["html_to_text", "plain_text", "plain_texts"]

_RTF = re.compile(r"\s*\{\\rtf")
_CDA = re.compile(r"\s*(<[?!][^>]*>\s*){0,9}<(\w+:)?ClinicalDocument\b")


def plain_texts(texts: pa.Array) -> pa.Array:
    """Null where markup is damaged. Plain notes, nearly always all, never leave Arrow."""
    suspects = pc.or_(
        pc.match_substring_regex(texts, r"<[/bB]"), pc.match_substring_regex(texts, r"^\s*\{\\rtf")
    )
    if not pc.any(suspects).as_py():
        return texts
    converted = [plain_text(text) for text in texts.filter(suspects).to_pylist()]
    return pc.replace_with_mask(texts, suspects, strings(converted))


def plain_text(text: str, is_xml: bool = False) -> str | None:
    if len(text) > MAX_MARKUP_CHARS:
        return text
    if _RTF.match(text):
        return rtf_to_text(text)
    if is_xml or _CDA.match(text):
        return xml_to_text(text)
    return html_to_text(text) if is_html(text) else text
