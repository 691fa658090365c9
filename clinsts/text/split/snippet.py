"""What the splitter returns."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple


class Context(NamedTuple):
    """What a snippet means because of where it stands."""

    frame: str = ""  # surely changes the meaning: the same words are a copy only under an equal one
    topic: str = ""  # may change it: a body system, a problem, a header that no table knows
    lead: str = ""  # the words that gave both, as written, for a model to read first


class Snippet(NamedTuple):
    start: int
    end: int
    body_start: int  # after any bullet or list number
    is_header: bool
    section_path: tuple[str, ...]
    parent_start: int | None
    context: Context
    is_tail: bool  # it may be the rest of the snippet before


PLAIN = Context()
# Makes a snippet of a tuple of its fields, in half the time that `Snippet(...)` takes.
new_snippet: Callable[[tuple], Snippet] = partial(tuple.__new__, Snippet)
