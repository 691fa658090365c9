"""RTF as text. striprtf reads it, once what that would drop or misread has been spelt out."""

import re
from dataclasses import dataclass, replace

from clinsts.notes.markup.symbols import STRUCK_OUT, font_table

_TOKEN = re.compile(r"\\([a-zA-Z]+)(-?\d+)? ?|\\'([0-9a-fA-F]{2})|\\.?|[{}]|[^\\{}]+", re.S)
_BRACE = re.compile(r"\\.|[{}]", re.S)
_FONT = re.compile(r"\\f(\d+)((?:[^;\\]|\\(?!f\d)){0,999}+)")
_NOT_FONT_NAME = re.compile(r"\{\\\*[^{}]*\}|\\[a-z]+-?\d*")
_SYMBOL_FIELD = re.compile(
    r"""\{\\\*\\fldinst[^"]{0,200}?SYMBOL (\d{2,3}) [^"{}]{0,20}"([\w ]+)"[^{}]{0,40}"""
)
_GOES_ON = re.compile(r"[^{]{0,999}?(\\(par|line|tab|[fb]\d*)\b|\{\\(?!rtf))")
# Text that lies outside the flow of the page. It is read after the rest.
_ASIDES = re.compile(r"footnote|shptxt|(header|footer)[lrf]?")
_STRUCK, _UNSTRUCK, _RAISED = "\ufdd0", "\ufdd1", "\ufdd2"
_DEEPEST = 1000


@dataclass(frozen=True)
class _Style:
    output: list[str]
    font: str | None = None
    struck: bool = False


def rtf_to_text(rtf: str) -> str | None:
    """None if it is damaged. Text and further documents may follow the last brace."""
    from striprtf import striprtf

    parts, end = [], 0
    try:
        while (start := rtf.find("{\\rtf", end)) >= 0:
            parts.append(rtf[end:start])
            document = _Document(rtf, start)
            parts.append(_with_marks(striprtf.rtf_to_text(document.spelt_out(), errors="replace")))
            end = document.end
    except (ValueError, LookupError, TypeError, OverflowError):
        return None
    parts.append(rtf[end:])
    return "\n".join(
        filter(
            None,
            (
                part.strip("\0} \t\r\n") if n % 2 == 0 else part.strip()
                for n, part in enumerate(parts)
            ),
        )
    )


def _with_marks(text: str) -> str:
    text = re.sub(f"{_RAISED}(?=[-+]?\\d)", "^", text).replace(_RAISED, "")
    text = text.replace(_UNSTRUCK + _STRUCK, "")
    text = re.sub(
        f"{_STRUCK}([^{_STRUCK}{_UNSTRUCK}]*){_UNSTRUCK}?",
        lambda run: run[1].join(STRUCK_OUT) if run[1].strip() else run[1],
        text,
    )
    return text.replace(_UNSTRUCK, "")


class _Document:
    def __init__(self, rtf: str, start: int) -> None:
        self._rtf, self.end = rtf, start
        self._outputs: list[list[str]] = [[]]
        self._style = _Style(self._outputs[0])
        self._outer: list[_Style] = []
        self._default_font: str | None = None
        self._tables: dict[str | None, dict[int, str] | None] = {}

    def spelt_out(self) -> str:
        while token := _TOKEN.match(self._rtf, self.end):
            self.end = token.end()
            if token[0] == "{":
                self._open(token.start())
            elif token[0] == "}":
                if len(self._outer) > 1:
                    self._close()
                elif not _GOES_ON.match(self._rtf, self.end):
                    break
            elif token[1]:
                self._control(token[1], token[2], token[0])
            else:
                self._text(token)
        while len(self._outer) > 1:
            self._close()
        return "\\par ".join("".join(output) for output in self._outputs) + "}"

    def _open(self, start: int) -> None:
        if len(self._outer) > _DEEPEST:
            raise ValueError("nested too deeply")
        if field := _SYMBOL_FIELD.match(self._rtf, start):
            # Word leaves the result of such a field empty.
            sign = chr(int(field[1])).translate(font_table(field[2]) or {})
            self._style.output.append("".join(f"{{\\uc0\\u{ord(letter)}}}" for letter in sign))
        self._outer.append(self._style)
        self._style.output.append("{")

    def _close(self) -> None:
        outer = self._outer.pop()
        if outer.output is self._style.output:
            self._strike(outer.struck)
        outer.output.append("}")
        self._style = outer

    def _strike(self, struck: bool) -> None:
        if struck != self._style.struck:
            self._style.output.append(_STRUCK if struck else _UNSTRUCK)
            self._style = replace(self._style, struck=struck)

    def _control(self, word: str, number: str | None, written: str) -> None:
        if word == "bin":
            self.end += max(int(number or 0), 0)
            return
        if word == "fonttbl":
            self._read_fonts()
            return
        if _ASIDES.fullmatch(word):
            self._outputs.append([])
            self._style = _Style(self._outputs[-1], self._default_font)
            return
        if word == "u" and number:
            code = int(number) + 0x10000 * number.startswith("-")
            table = self._tables.get(self._style.font) if code >= 0xF000 else None
            written = f"\\u{ord(chr(code).translate(table or {}))} "
        # After \fldinst, a line end spares striprtf a search that can take minutes.
        self._style.output.append(written.rstrip(" ") + " " + "\n" * (word == "fldinst"))
        if word == "deff":
            self._default_font = number
        if word in ("f", "deff", "plain"):
            self._style = replace(
                self._style, font=self._default_font if word == "plain" else number
            )
        if word in ("strike", "striked", "deleted", "plain"):
            self._strike(word != "plain" and number != "0")
        elif word in ("super", "up") and number != "0":
            self._style.output.append(_RAISED)

    def _text(self, token: re.Match[str]) -> None:
        text, table = token[0], self._tables.get(self._style.font)
        if table and token[3] and (sign := table.get(int(token[3], 16))):
            text = sign if sign not in "{}\\" else f"\\{sign}"
        elif table and not text.startswith("\\"):
            text = text.translate(table)
        self._style.output.append(text)

    def _read_fonts(self) -> None:
        """Up to the table's closing brace. It is passed on in the one form that striprtf reads."""
        depth, start, self.end = 1, self.end, len(self._rtf)
        for brace in _BRACE.finditer(self._rtf, start):
            depth += {"{": 1, "}": -1}.get(brace[0], 0)
            if not depth:
                self.end = brace.start()
                break
        else:
            raise ValueError("the font table is not closed")
        self._style.output.append("\\fonttbl ")
        for number, entry in _FONT.findall(self._rtf, start, self.end):
            self._tables[number] = font_table(_NOT_FONT_NAME.sub("", entry))
            if charset := re.search(r"\\fcharset\d+", entry):
                self._style.output.append(f"{{\\f{number}{charset[0]} font;}}\n")
