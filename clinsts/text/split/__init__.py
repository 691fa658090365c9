"""Split notes into snippets, each with the context that gives it meaning. See docs/splitting.md."""

from clinsts.text.split.markers import MARKER
from clinsts.text.split.snippet import Context, Snippet
from clinsts.text.split.splitter import Splitter, split

__all__ = ["MARKER", "Context", "Snippet", "Splitter", "split"]
