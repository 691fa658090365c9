"""Set each snippet beside the one that it repeats or changes."""

import pyarrow as pa
import pyarrow.compute as pc


def with_source_text(rows: pa.Table, snippets: pa.Table) -> pa.Table:
    """Add `source_text` and `source_section_path`, looked up in the same patients' `snippets`."""
    places = pc.index_in(
        _keys(rows["source_note_id"], rows["source_start"]),
        _keys(snippets["note_id"], snippets["start"]),
    )
    for name in ("text", "section_path"):
        rows = rows.append_column(f"source_{name}", snippets[name].take(places))
    return rows


def _keys(note_ids: pa.ChunkedArray, starts: pa.ChunkedArray) -> pa.Array:
    return pc.binary_join_element_wise(starts.cast(pa.string()), note_ids, " ").combine_chunks()
