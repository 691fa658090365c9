"""Grade the splitter alone on labelled charts, in each layout of gold.py.

    splitting.py CHART_DIR... [--misses] [--growth]

whole     a labelled line is exactly one snippet, or a whole number of them
copies    a C line has the keys and frames of an earlier line with its words
usable    and no doubtful boundary ties it to a line that is no copy
topics    and it has that line's topics too
headers   a line labelled H is a header
content   any other line is not

--growth also times one note of 2 MB against one of 0.25 MB, both made of the charts' lines.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import cycle, groupby, islice
from pathlib import Path

from gold import LIST_MARKER, Line, Note, lay_out, read_timelines

from clinsts.text.normalize.keys import copy_key
from clinsts.text.split import Splitter

# In `mixed`, as in gold.py, a copy is seldom laid out as its source was.
LAYOUTS = {"lines": [0], "paragraphs": [1], "wrapped": [2], "mixed": [0, 1, 2], "flat": [3]}
MEASURES = ("whole", "copies", "usable", "topics", "headers", "content")


def grade_chart(notes: list[Note], styles: list[int]) -> Iterator[tuple[str, bool, str]]:
    """Yield a measure, whether one line meets it, and what to show if it does not."""
    splitter, earlier = Splitter(), defaultdict(list)
    for number, (_, lines) in enumerate(notes):
        text, spans = lay_out(lines, styles[number % len(styles)])
        snippets = splitter.split(text)
        starts, ends = {s.start for s in snippets}, {s.end for s in snippets}
        tails = {s.start for s in snippets if s.is_tail}
        headers = {text[s.start : s.end] for s in snippets if s.is_header}
        yield from (("headers", words in headers, words) for label, words in lines if label == "H")
        for at, span in enumerate(spans):
            start, end, words = span["start"], span["end"], span["text"]
            over = [s for s in snippets if s.start < end and s.end > start]
            body = [s for s in over if not s.is_header]
            shown = f"{[(text[s.start : s.end], *s.context[:2]) for s in over]}"
            yield "whole", start in starts and end in ends, shown
            yield "content", bool(body), words
            keys = [(copy_key(text[s.body_start : s.end]), s.context.frame) for s in body]
            topics = [s.context.topic for s in body]
            marker = LIST_MARKER.match(words)
            sources = earlier[copy_key(words[marker.end() if marker else 0 :])]
            if span["label"] == "C" and sources:
                is_copy = any(keys == source[0] for source in sources)
                is_tied = (start in tails and spans[at - 1]["label"] != "C") or any(
                    below["start"] in tails and below["label"] != "C"
                    for below in spans[at + 1 : at + 2]
                )
                yield "copies", is_copy, f"{shown} after {sources[-1][0]}"
                yield "usable", is_copy and not is_tied, repr(text[max(start - 60, 0) : end + 60])
                yield "topics", (keys, topics) in sources, f"{shown} after {sources[-1][1]}"
            sources.append((keys, topics))


def seconds(lines: list[Line], style: int, size: int) -> float:
    """Numbering the lines keeps a longer note from gaining by the caches."""
    numbered = (
        (label, f"{text[:-1]} {size + at}{text[-1]}")
        for at, (label, text) in enumerate(cycle(lines))
    )
    parts = list(islice(numbered, size // 20))
    note = "".join(lay_out(parts[at : at + 50], style)[0] for at in range(0, len(parts), 50))[:size]
    start = time.process_time()
    Splitter().split(note)
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="print the lines that fall short")
    parser.add_argument("--growth", action="store_true", help="time a long note")
    args = parser.parse_args()
    notes = [note for folder in args.folders for note in read_timelines(folder)]
    charts = [list(chart) for _, chart in groupby(notes, lambda note: note[0]["patient_id"])]
    for layout, styles in LAYOUTS.items():
        met, total = Counter[str](), Counter[str]()
        for chart in charts:
            for measure, is_met, shown in grade_chart(chart, styles):
                total[measure] += 1
                met[measure] += is_met
                if args.misses and not is_met:
                    print(layout, measure, shown, sep="\t")
        shares = (f"{m} {met[m] / total[m]:.1%} of {total[m]}" for m in MEASURES if total[m])
        print(f"{layout:<11}", *shares, sep="  ")
    lines = [line for _, body in notes for line in body]
    for layout in ("wrapped", "flat") if args.growth else ():
        short, long = (seconds(lines, LAYOUTS[layout][0], size) for size in (250_000, 2_000_000))
        print(
            f"{layout:<11}  8 times the text takes {long / short:.1f} times as long ({long:.1f} s)"
        )


if __name__ == "__main__":
    main()
