"""Find a note's lines and how it is laid out, judging from the note as a whole."""

import re
from dataclasses import dataclass
from itertools import pairwise

from clinsts.text.knowledge import word_list
from clinsts.text.memo import Memo
from clinsts.text.normalize.keys import HL7_BREAK, TILDE_BREAK
from clinsts.text.split.headings import HEADINGS, Form
from clinsts.text.split.lines import LINES, Ending, Line, Opening, read_line

_NARROWEST_WRAP, _USUAL_WRAP, _WIDEST_WRAP = 24, 55, 135
_RAGGED = 12  # the longest line that is seen to wrap can be this much short of the margin
NEARLY_FULL = 0.7  # of the width
_FLAT_LINE_LENGTH = 400

_LINE = re.compile(r"(\s*)(\S.*)")
# Most lines of wrapped prose plainly carry on from a long line, and need no closer look.
_RUN = re.compile(rf"(\s*)(\S.*(?:(?<=.{{{_USUAL_WRAP}}})\n(?=[a-z][a-z ,])(?!.*:).*)*+)")
_FLAT_LINE = re.compile(r"\S+(?:[^\S\n]\S+)*")
_OTHER_BREAK = re.compile("[\r\x0b\x0c\x85\u2028\u2029]")
_INVISIBLE = re.compile("[\ufeff\u200b]")
_CAPITALS = re.compile(r"(?<!\S)[A-Z]{2,}(?:[ /&]{1,3}[A-Z]{2,}){0,5}:?(?!\S)")
_ONE_SPACE_AFTER_STOP = re.compile(r"\. (?<=[a-z]{4}\. )[A-Z]").search


@dataclass(slots=True)
class Block:
    """A line, or lines that belong together: a paragraph, a list item or a row."""

    start: int
    end: int
    indent: int
    after_blank: bool
    line: Line  # what it shows, read as one line
    reach: int  # the column at which its last line ends
    is_tail: bool = False


@dataclass(slots=True)
class Layout:
    text: str  # the note, with each kind of break as a line feed, and offsets unchanged
    lines: list[Block]
    width: int = 0  # of the longest line, or where lines are wrapped
    is_wrapped: bool = False  # some line is seen to wrap
    is_prose: bool = False  # no short line ends without a stop, unless it is a header
    is_flat: bool = False  # a run of spaces stands for a line break, or is only spaces
    spaces_sentences: bool = False  # in a flat note, two spaces may part any two sentences
    is_collapsed: bool = False  # it is flat, and not even two spaces show where its lines were


def read_layout(note: str) -> Layout:
    text = _with_plain_breaks(note)
    breaks = text.strip().count("\n")
    if not breaks or (len(text) > breaks * _FLAT_LINE_LENGTH and _has_flat_breaks(text, breaks)):
        return _flat_layout(text)
    wraps: list[int] = []
    lines = _lines(_RUN.findall(text.rstrip()), 0, wraps)
    lines[0].after_blank = True
    width, is_wrapped = _wrap_width(lines, wraps)
    is_prose = is_wrapped and not any(
        each.line.ending == Ending.OPEN
        and each.reach < NEARLY_FULL * width
        and not _is_named(each.line)
        for each in lines
    )
    return Layout(text, lines, width, is_wrapped, is_prose)


def _lines(runs: list[tuple[str, str]], offset: int, wraps: list[int]) -> list[Block]:
    """Place each run of lines after its white space, and add to `wraps` where any is wrapped."""
    lines = []
    for space, run in runs:
        words, start = run.rstrip(), offset + len(space)
        after_blank, indent = _SPACES[space]
        last_break = words.rfind("\n")
        if last_break < 0:
            reach = indent + len(words)
            lines.append(Block(start, start + len(words), indent, after_blank, LINES[words], reach))
        elif _is_prose(line := read_line(words)):
            reach = len(words) - last_break - 1
            lines.append(Block(start, start + len(words), indent, after_blank, line, reach))
            wraps.append(indent + words.find("\n"))
        else:
            lines += _lines(_LINE.findall(space + words), offset, wraps)
        offset = start + len(run)
    return lines


def _read_space(space: str) -> tuple[bool, int]:
    """Whether the white space before a line holds a blank line, and how far it indents."""
    return space.count("\n") > 1, len(space) - space.rfind("\n") - 1


_SPACES = Memo(_read_space)


def _is_named(line: Line) -> bool:
    return line.heading is not None and line.heading.form >= Form.PART


def _is_prose(run: Line) -> bool:
    return (run.is_prose or run.ending > Ending.OPEN) and not run.has_cells


def _with_plain_breaks(note: str) -> str:
    if "\r" in note:
        note = note.replace("\r\n", " \n").replace("\r", "\n")
    if not note.isascii() or "\x0b" in note or "\x0c" in note:
        note = _OTHER_BREAK.sub("\n", _INVISIBLE.sub(" ", note))
    if "~" in note and "\n" not in note.strip():
        broken, breaks = TILDE_BREAK.subn("\n", note)
        note = note if _has_flat_breaks(note, breaks) else broken
    if "\\" in note:
        note = HL7_BREAK.sub(lambda found: "\n".rjust(len(found[0])), note)
    return note


def _has_flat_breaks(text: str, breaks: int) -> bool:
    return text.count("  ") - text.count(".  ") - text.count(":  ") > 4 * breaks


def _flat_layout(text: str) -> Layout:
    spans = [found.span() for found in _FLAT_LINE.finditer(text)]
    if is_collapsed := len(spans) == 1:
        spans = _between_headers(text, *spans[0])
    lines = [
        Block(start, end, 0, start - before >= 4, LINES[text[start:end]], 0)
        for (_, before), (start, end) in pairwise([(-4, -4), *spans])
    ]
    return Layout(
        text,
        lines,
        is_flat=True,
        spaces_sentences=not _ONE_SPACE_AFTER_STOP(text),
        is_collapsed=is_collapsed,
    )


def _between_headers(text: str, start: int, end: int) -> list[tuple[int, int]]:
    """Where every break became one space, only headers in capitals still show the lines."""
    spans = []
    for run in () if text.isupper() else _CAPITALS.finditer(text):
        before = text[max(run.start() - 12, 0) : run.start()].split()
        is_inside = before and (before[-1] in word_list("dangling") or before[-1][-1] in ",:")
        is_label = run[0][-1] == ":" and (not before or before[-1][-1] == ".")
        if (
            len(run[0]) > 4
            and HEADINGS[run[0]].form == Form.SECTION
            and not (is_inside or is_label)
        ):
            spans += [(start, run.start() - 1), run.span()]
            start = run.end() + 1
    return [(first, last) for first, last in [*spans, (start, end)] if first < last]


def _wrap_width(lines: list[Block], wraps: list[int]) -> tuple[int, bool]:
    """`wraps` holds the lengths of lines that are already known to wrap."""
    lengths = [line.reach for line in lines]
    longest = max(lengths + wraps)
    if len(wraps) < 3:
        wraps = wraps + [
            above.reach for above, below in pairwise(lines) if _wraps(above, below, longest)
        ]
    if wraps := [length for length in wraps if length <= _WIDEST_WRAP]:
        limit = max(wraps) + _RAGGED
        if longest <= limit:
            return longest, True
        if sum(length > limit for length in lengths) <= 2 * len(wraps):
            return max(length for length in lengths + wraps if length <= limit), True
    return longest, False


def _wraps(above: Block, below: Block, longest: int) -> bool:
    upper, lower = above.line, below.line
    if above.reach < _NARROWEST_WRAP or below.after_blank or upper.ending > Ending.OPEN:
        return False
    if lower.opening > Opening.LOWER:
        return upper.ending == Ending.DANGLING and lower.opening < Opening.LABEL
    if upper.ending == Ending.DANGLING or lower.opening == Opening.CONTINUING:
        return True
    has_stop = upper.is_prose or lower.is_prose or lower.ending == Ending.STOP
    return (
        has_stop
        and lower.opening == Opening.LOWER
        and above.reach + lower.first_word > NEARLY_FULL * longest
    )
