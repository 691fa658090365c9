"""Work out one snippet's context from the scope that it stands in and the sentence before it."""

from hashlib import blake2b

from clinsts.text.split.headings import shorten
from clinsts.text.split.outline import Scope
from clinsts.text.split.snippet import Context
from clinsts.text.split.subjects import states_frame

_BARE_NAME = 3  # words
_LONGEST_KEY = 200


def within(scope: Scope, key: str) -> Context:
    """The context of a snippet that has a subject of its own."""
    context = scope.context
    if not (scope.frames or scope.is_past):
        return context
    frames = [frame for frame in scope.frames if not states_frame(key, frame)]
    lead = context.lead if frames or context.topic else ""
    if scope.is_past and not scope.frames and _is_bare_name(key) and scope.heading:
        frames, lead = ["past"], lead or f"{scope.heading.name}:"
    return Context(" / ".join(frames), context.topic, lead)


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
