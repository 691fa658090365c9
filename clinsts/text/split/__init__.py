"""Split notes into snippets, each with the context that gives it meaning. See docs/splitting.md.

All text passes through here, so kinds are plain integers and most records have slots: an enum's
members and a named tuple's fields cost several times as much to look up.
"""

from clinsts.text.split.markers import MARKER
from clinsts.text.split.snippet import Context, Snippet
from clinsts.text.split.splitter import Splitter, split

__all__ = ["MARKER", "Context", "Snippet", "Splitter", "split"]
