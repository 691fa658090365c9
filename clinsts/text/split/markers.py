"""The shapes that mark a line's role: bullets, labels, dates, rules and tick boxes."""

import re

# Group 1 is a list's number. A sign before a number is no bullet, unless a space follows it.
MARKER = re.compile(
    r"(?:[-*•·▪◦‣–●○■➢►]|>(?= [A-Z][a-z])|#{1,6}|\(?(\d{1,2})[.)]|#\d{1,2}[.):]?|\(?[a-hA-H]\)\.?)"
    r"[ \t\xa0]+(?=\S)"
)
# "1.No effusion", "#AKI", "-Continue aspirin daily". Before a name, a dash may deny it: "-Fever".
_TIGHT_MARKER = re.compile(r"(?:(\d{1,2})[.)]|[•·▪◦‣●#]|-(?=[A-Z][a-z]{2,} \w+ \w))(?=[^\W\d_]{2})")
_MARKER_STARTS = frozenset("-*•·▪◦‣–●○■➢►>#(0123456789abcdefghABCDEFGH")

LABEL = re.compile(r"((?:[^:.;!?]|\.(?=\d)){1,70}):(?!//|(?<=\d:)\d)")
RULE = re.compile(r"[-=_*~#+|:. ─═]{4,}").fullmatch
BOX = re.compile(r"[\[(] {0,3}[xX✓✔+-]? {0,3}[\])]|[☐☑☒✓✔]")

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DATE = (
    rf"\d{{1,4}}[-/.]\d{{1,2}}[-/.]\d{{2,4}}|(?:0\d|1[0-2])/[0-3]\d|\d{{1,2}}/(?:19|20)\d\d"
    rf"|{_DAY}[- ]{_MONTH}(?:[-, ]+\d{{2,4}})?|{_MONTH} {_DAY}(?:,? \d{{4}})?|{_MONTH} \d{{4}}"
)
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?: ?[ap]m)?"
_WEEKDAY = r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?"
DATE = re.compile(
    rf"(?:(?:{_WEEKDAY},? )?(?:{_DATE})(?:(?:,? +| at | ?@ ?|T)(?:{_TIME}|\d{{4}}))?|{_TIME}):?",
    re.IGNORECASE,
).fullmatch


def marker_at(text: str, at: int = 0) -> re.Match[str] | None:
    if text[at] not in _MARKER_STARTS or text[at : at + 2].isalpha():
        return None
    return MARKER.match(text, at) or _TIGHT_MARKER.match(text, at)
