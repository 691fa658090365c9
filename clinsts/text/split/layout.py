"""Find a note's lines and how it is laid out, judging from the note as a whole."""

import re
from typing import NamedTuple

from clinsts.text.knowledge import word_list
from clinsts.text.normalize.keys import HL7_BREAK, TILDE_BREAK
from clinsts.text.split.headings import HEADINGS, Form
from clinsts.text.split.lines import LINES, Ending, Line, Opening

_FLAT_LINE = re.compile(r"\S+(?:[^\S\r\n]\S+)*")
_CAPITALS = re.compile(r"(?<!\S)[A-Z]{2,}(?:[ /&]{1,3}[A-Z]{2,}){0,5}(?!\S)")
_INVISIBLE = re.compile("[\ufeff\u200b]+(?!\\S)|(?<!\\S)[\ufeff\u200b]+")
_ONE_SPACE_AFTER_STOP = re.compile(r"[a-z]{4}\. [A-Z]").search
_NARROWEST_WRAP, _USUAL_WRAP, _WIDEST_WRAP = 24, 55, 135
_RAGGED = 12  # the longest line that is seen to wrap can be this much short of the margin
_FLAT_LINE_LENGTH = 400

# Start, end, indentation, whether a blank line comes before, and what the line shows.
Placed = tuple[int, int, int, bool, Line]


class Layout(NamedTuple):
    text: str  # the note, with breaks of any kind as white space of the same length
    lines: list[Placed]
    is_flat: bool = False  # a run of spaces stands for a line break, or is only spaces
    width: int = 0  # where lines are wrapped, or 0
    is_wrapped: bool = False  # some line is seen to wrap; otherwise `width` is only possible
    spaces_sentences: bool = False  # in a flat note, two spaces may part any two sentences


def read_layout(note: str) -> Layout:
    text = _with_plain_breaks(note)
    breaks = text.strip().count("\n") or text.strip().count("\r")
    if not breaks or (len(text) > breaks * _FLAT_LINE_LENGTH and _has_flat_breaks(text, breaks)):
        return Layout(text, _flat_lines(text), True, 0, False, not _ONE_SPACE_AFTER_STOP(text))
    lines: list[Placed] = []
    offset, after_blank = 0, True
    for raw in text.splitlines(keepends=True):
        if stripped := raw.strip():
            indent = raw.find(stripped[0])
            start = offset + indent
            lines.append((start, start + len(stripped), indent, after_blank, LINES[stripped]))
        after_blank = not stripped
        offset += len(raw)
    return Layout(text, lines, False, *_wrap_width(lines))


def _with_plain_breaks(note: str) -> str:
    if not note.isascii():
        note = _INVISIBLE.sub(lambda found: " " * len(found[0]), note)
    if "~" in note and "\n" not in note.strip():
        note = TILDE_BREAK.sub("\n", note)
    if "\\" in note:
        note = HL7_BREAK.sub(lambda found: "\n".rjust(len(found[0])), note)
    return note


def _has_flat_breaks(text: str, breaks: int) -> bool:
    return text.count("  ") - text.count(".  ") - text.count(":  ") > 4 * breaks


def _flat_lines(text: str) -> list[Placed]:
    spans = [found.span() for found in _FLAT_LINE.finditer(text)]
    if len(spans) == 1:
        spans = _between_headers(text, *spans[0])
    ends = [-4, *(end for _, end in spans)]
    return [
        (start, end, 0, start - before >= 4, LINES[text[start:end]])
        for (start, end), before in zip(spans, ends, strict=False)
    ]


def _between_headers(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Where every break became one space, only headers in capitals still show the lines."""
    spans = []
    for run in () if text.isupper() else _CAPITALS.finditer(text):
        before = text[max(run.start() - 12, 0) : run.start()].split()
        is_inside = before and (before[-1] in word_list("dangling") or before[-1][-1] in ",:")
        if len(run[0]) > 5 and HEADINGS[run[0]].form == Form.SECTION and not is_inside:
            spans += [(start, run.start() - 1), run.span()]
            start = run.end() + 1
    return [(first, last) for first, last in [*spans, (start, end)] if first < last]


def _wrap_width(lines: list[Placed]) -> tuple[int, bool]:
    lengths = [end - start + indent for start, end, indent, _, _ in lines]
    seen = [
        length
        for length, (_, _, _, _, line), (_, _, _, after_blank, below) in zip(
            lengths, lines, lines[1:], strict=False
        )
        if _NARROWEST_WRAP <= length <= _WIDEST_WRAP
        and not after_blank
        and line.ending <= Ending.OPEN
        and below.opening < Opening.LABEL
        and (
            line.ending == Ending.DANGLING
            or below.opening == Opening.CONTINUING
            or (below.opening == Opening.LOWER and length >= _USUAL_WRAP)
        )
    ]
    if seen:
        limit = max(seen) + _RAGGED
        if sum(length > limit for length in lengths) <= 2 * len(seen):
            return max(length for length in lengths if length <= limit), True
    longest = max(lengths, default=0)
    return (longest if _USUAL_WRAP < longest <= _WIDEST_WRAP else 0), False
