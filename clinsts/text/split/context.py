"""Work out one snippet's context from the scope that it stands in and the sentence before it."""

import re
from hashlib import blake2b

from clinsts.text.split.headings import shorten
from clinsts.text.split.outline import Level, Scope
from clinsts.text.split.snippet import Context
from clinsts.text.split.subjects import states_frame

PAST = "past"  # the frame of a bare name in a history
_BARE_NAME = 3  # words
_LONGEST_KEY = 200
_HAS_FIGURE = re.compile(r"\d").search


def within(scope: Scope, key: str, is_later: bool) -> Context:
    """The context of a snippet with its own subject. `is_later`: a sentence comes before it."""
    context, heading = scope.context, scope.heading
    if heading and heading.is_problem and not _is_bare_name(key) and _HAS_FIGURE(key):
        context = scope.around  # a dose or a value is the same, whichever problem it is listed for
    frames = [frame for frame in scope.frames if not states_frame(key, frame)]
    topic, lead = context.topic, context.lead
    if scope.is_past and not scope.frames and _is_bare_name(key) and heading:
        return Context(PAST, topic, lead or f"{heading.name}:")
    if is_later and heading and scope.level >= Level.LINE_HEADER and not _is_bare_name(key):
        # A label in passing, as in "Allergies: none. Walks daily.", may not reach this far.
        passing = () if heading.is_shouted else heading.frames
        topic = " / ".join(filter(None, (topic, *(frame for frame in frames if frame in passing))))
        frames = [frame for frame in frames if frame not in passing]
    return Context(" / ".join(frames), topic, lead if frames or topic else "")


def under_heading(scope: Scope) -> Context:
    """The context of a snippet whose subject is its header, as "None." has."""
    heading, context = scope.heading, scope.context
    if heading is None or heading.frames or heading.binding:
        return context
    lead = context.lead if heading.topic else f"{context.lead} {heading.name}:".lstrip()
    return Context(_joined(context.frame, heading.key), context.topic, lead)


def after(context: Context, key: str, text: str) -> Context:
    """The context of a snippet whose subject is in `text`: a sentence, or column titles."""
    if len(key) > _LONGEST_KEY:
        key = blake2b(key.encode(errors="replace"), digest_size=12).hexdigest()
    lead = f"{context.lead} {shorten(' '.join(text.split()))}".lstrip()
    return Context(_joined(context.frame, key), context.topic, lead)


def _joined(frame: str, key: str) -> str:
    return f"{frame} / {key}" if frame else key


def _is_bare_name(key: str) -> bool:
    return key.count(" ") < _BARE_NAME and "history" not in key and not key[-1].isdigit()
