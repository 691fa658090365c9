"""HTML as text, where a `<` that opens no tag is part of the note."""

import re
from functools import cache
from typing import Any

from clinsts.notes.markup.symbols import STRUCK_OUT, font_table

_TAGS = "html|head|body|meta|style|div|p|span|font|table|tr|td|ul|ol|li|h[1-6]|pre|b|strong|i|u|em"
_OPENS_AS_HTML = re.compile(rf"\s*<(!doctype html|\?xml|!--|({_TAGS})[\s>])", re.I)
_CLOSES_TAG = re.compile(rf"</({_TAGS})>|<br ?/?>", re.I)
_BREAK_TAG = re.compile(r"</(p|div|li)>|<br ?/?>", re.I)
# Any other tag counts only if it is closed somewhere, so that <name> and <script> stay as words.
_MAY_STAY_OPEN = re.compile(
    r"html|head|body|meta|link|base|div|p|span|font|center|table|tbody|thead|col|tr|td|th|ul|ol|li|"
    r"dl|dt|dd|h[1-6]|pre|b|strong|i|u|em|br|hr|img|input|wbr|\w+:\w+"
)
_ATTRIBUTE = (
    r"""[\w:.-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)|"""
    r"(?:checked|selected|disabled|readonly|required|multiple|nowrap|noshade|compact|hidden|"
    r"border|contenteditable|itemscope|(?:data-|aria-|ng-|_ng|[a-z]:)[\w-]++)\b"
)
_MARKUP = re.compile(
    rf"</?(?P<name>[a-z][\w:-]*+)(?:\s++(?:(?:{_ATTRIBUTE})[\s;]*+)*+)?(?P<empty>/?)>|"
    r"(?P<comment><!--)|<!doctype[^<>]*+>|<\?xml[^<>]*+>|<!\[(?:if|endif)[^<>]*+>|<",
    re.I,
)
_FONT = re.compile(r"(?<![\w-])font-family\s*:([^;]*)", re.I)
_MOST_TAGS = 1_000_000


def is_html(text: str) -> bool:
    """A stray tag in a typed note does not make it HTML, which would lose its line breaks."""
    if _OPENS_AS_HTML.match(text):
        return bool(_CLOSES_TAG.search(text))
    return len(_BREAK_TAG.findall(text)) > text.strip().count("\n")


def html_to_text(html: str) -> str:
    """Markup that is too deep or too long to lay out is left as it is, which loses nothing."""
    from inscriptis import Inscriptis
    from lxml import etree

    if html.count("<") > _MOST_TAGS:
        return html
    # Without huge_tree, lxml drops what lies deeper than 255 elements.
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    tree = etree.fromstring(f"<body>{_only_real_tags(html)}".encode(errors="replace"), parser)
    try:
        _spell_out(tree, None)
        return Inscriptis(tree, _config()).get_text().strip()
    except (RecursionError, ValueError, LookupError, ArithmeticError, AttributeError):
        return html


def _only_real_tags(html: str) -> str:
    html = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", html)
    if "<![CDATA[" in html:
        html = html.replace("<![CDATA[", "").replace("]]>", "")
    last_close = {tag[1].lower(): tag.start() for tag in re.finditer(r"</([\w:-]+)\s*>", html)}
    last_comment_end = html.rfind("-->")

    def checked(markup: re.Match[str]) -> str:
        name = (markup["name"] or "").lower()
        if name in ("html", "head", "body"):
            # The parser drops what follows </html>.
            return "<p>" * markup[0].startswith("</")
        if name:
            is_closed = last_close.get(name, -1) >= markup.start()
            if markup["empty"] and not is_closed and not _MAY_STAY_OPEN.fullmatch(name):
                return " "
            is_real = is_closed or bool(_MAY_STAY_OPEN.fullmatch(name))
        else:
            is_real = markup.end() <= last_comment_end if markup["comment"] else markup[0] != "<"
        return markup[0] if is_real else "&lt;" + markup[0][1:]

    return _MARKUP.sub(checked, html)


def _spell_out(element: Any, font: dict[int, str] | None) -> None:
    """Put into words what only the styling says."""
    style = element.get("style", "")
    if re.search(r"\d{4}", style):
        # A margin is laid out as that many spaces or lines.
        element.set("style", re.sub(r"\d{4,}", "0", style))
    if face := element.get("face") or "".join(_FONT.findall(style)[-1:]):
        font = font_table(face)
    if font and element.text:
        element.text = element.text.translate(font)
    if element.tag == "input":
        kind = element.get("type", "text").lower()
        mark = "[x] " if "checked" in element.attrib else "[ ] "
        value = element.get("value", "") if kind in ("text", "number", "date") else ""
        element.tag, element.text = "span", mark if kind in ("checkbox", "radio") else value
    for child in element:
        if isinstance(child.tag, str):
            _spell_out(child, font)
        if font and child.tail:
            child.tail = child.tail.translate(font)
    if "line-through" in style and element.tag not in ("del", "s", "strike"):
        struck = element.makeelement("del")
        struck.text, element.text = element.text, None
        struck.extend(list(element))
        element.append(struck)


@cache
def _config() -> Any:
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.model.config import ParserConfig
    from inscriptis.model.html_element import HtmlElement

    # Bare, 10<sup>9</sup> would read as 109, and a struck-out order as a live one.
    struck = HtmlElement(prefix=STRUCK_OUT[0], suffix=STRUCK_OUT[1])
    marks = {"sup": HtmlElement(prefix="^"), "del": struck, "s": struck, "strike": struck}
    return ParserConfig(css=CSS_PROFILES["strict"] | marks)
