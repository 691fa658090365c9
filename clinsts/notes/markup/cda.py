"""The narrative of a C-CDA document: what a person would be shown, without the coded entries."""

import base64
from html import escape
from typing import Any

from clinsts.notes.markup.html import html_to_text, is_html
from clinsts.notes.markup.rtf import rtf_to_text

_AS_HTML = {
    **{name: name for name in ("table", "tr", "td", "th", "sup", "br")},
    **{"paragraph": "p", "caption": "p", "footnote": "p", "list": "ul", "item": "li"},
    **{"title": "p", "text": "div"},
}


def xml_to_text(xml: str) -> str | None:
    """Of any other XML, all the text. None if it is damaged, or wraps what is not text."""
    from lxml import etree

    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(xml.strip().encode(errors="replace"), parser)
        if (body := root.find(".//{*}nonXMLBody/{*}text")) is not None:
            return _wrapped(body)
    except (etree.XMLSyntaxError, ValueError, LookupError):
        return None
    parts = root.xpath("//*[local-name()='section']/*[local-name()='title' or local-name()='text']")
    if not parts:
        return "\n".join(filter(None, map(str.strip, root.itertext())))
    return html_to_text("".join(map(_html, [*root.findall("{*}title"), *parts])))


def _html(element: Any) -> str:
    name = element.tag.rpartition("}")[2]
    inner = escape(element.text or "") + "".join(
        _html(child) + escape(child.tail or "") for child in element
    )
    tag = "del" if element.get("revised") == "delete" else _AS_HTML.get(name)
    if name == "table":
        # A caption inside a table would be lost in the layout.
        captions = "".join(map(_html, element.findall("{*}caption")))
        return f"{captions}<table>{inner.replace(captions, '', 1)}</table>"
    if tag == "br":
        return f"<br>{inner}"
    return f"<{tag}>{inner}</{tag}>" if tag else inner


def _wrapped(body: Any) -> str | None:
    media_type, text = body.get("mediaType", "text/plain"), "".join(body.itertext())
    if not (media_type.startswith("text/") or media_type.endswith("rtf")) or not text.strip():
        return None
    if body.get("representation") == "B64":
        text = base64.b64decode(text).decode(body.get("charset", "utf-8"))
    if media_type.endswith("rtf"):
        return rtf_to_text(text)
    return html_to_text(text) if is_html(text) else text.strip()
