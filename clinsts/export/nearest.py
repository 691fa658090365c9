"""Pair a new snippet, which has no source, with the earlier text that is most like it."""

from functools import lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.order import in_order
from clinsts.ontology.reading import model_text
from clinsts.text.knowledge import word_list

# Of the new snippet's words. With fewer in common, a missed paraphrase is too rare to look for.
_LEAST_SHARED = 1 / 3


def nearest_earlier(
    notes: pa.Table, snippets: pa.Table, note_id: str, start: int, text: str
) -> dict[str, Any] | None:
    """`notes` and `snippets` are those that it was compared with: a patient's, or one note's."""
    order = in_order(notes)["note_id"].combine_chunks()
    snippets = snippets.append_column("place", pc.index_in(snippets["note_id"], order))
    place = order.index(note_id).as_py()
    above = (pc.field("place") == place) & (pc.field("start") < start)
    earlier = snippets.filter(
        ((pc.field("place") < place) | above) & (pc.field("verdict") != "header")
    ).sort_by([("place", "descending"), ("start", "descending")])
    words = _words(text)
    shared = [len(words & _words(other)) for other in earlier["text"].to_pylist()]
    if not any(shared) or max(shared) < _LEAST_SHARED * len(words):
        return None
    return earlier.slice(shared.index(max(shared)), 1).to_pylist()[0]


@lru_cache(maxsize=65_536)
def _words(text: str) -> frozenset[str]:
    words = (word.strip(".,;:()") for word in model_text(text).split())
    return frozenset(word for word in words if word.isalnum()) - word_list("grammar")
