"""What the page is told about each snippet: its verdict, the reason, and what to set it beside."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.export.templates import template_keys
from clinsts.report.page.differences import differences

Row = dict[str, Any]
Key = tuple[str, int]

# The kinds in `changes` that say why a copy was kept, and name no changed fact.
_KEPT_FOR = ("occasion", "context", "fragment")


def key(row: Row, prefix: str = "") -> Key:
    return row[f"{prefix}note_id"], row[f"{prefix}start"]


def linked_rows(snippets: pa.Table, note_order: pa.Array, within_note: bool) -> dict[Key, Row]:
    """One patient's snippets in order, each with its `source` row and its `twin`.

    The twin is the latest earlier snippet with the same words.
    """
    snippets = snippets.append_column("place", pc.index_in(snippets["note_id"], note_order))
    snippets = snippets.append_column("copy_key", template_keys(snippets["text"]))
    rows: dict[Key, Row] = {}
    latest: dict[tuple[str | None, str], Row] = {}
    for row in snippets.sort_by([("place", "ascending"), ("start", "ascending")]).to_pylist():
        rows[key(row)] = row | {"source": rows.get(key(row, "source_")), "twin": None}
        if row["verdict"] != "header":
            words = (row["note_id"] if within_note else None, row["copy_key"])
            rows[key(row)]["twin"] = latest.get(words)
            latest[words] = rows[key(row)]
    return rows


def earlier(row: Row) -> Row | None:
    """Results of older releases name no source for some of the copies that they kept."""
    return row["source"] or row["twin"]


def quoted(row: Row) -> Row:
    """Enough to quote a line whose note is not in the file."""
    section = " › ".join(name.strip("#*: ") for name in row["section_path"] or ())
    return {"start": row["start"], "text": row["text"], "section": section or None}


def described(row: Row) -> Row:
    if row["verdict"] == "header":
        return {"start": row["start"], "text": row["text"], "verdict": "header", "why": "header"}
    line = quoted(row) | {"verdict": row["verdict"], "parent": row["parent_start"]}
    line |= {"why": _why(row), "confidence": _rounded(row.get("confidence"), 3)}
    if row["verdict"] in ("copied", "paraphrase") and not row["redundant"]:
        line["keptSection"] = True
    if source := earlier(row):
        same = source["text"] == row["text"]
        line |= {
            "source": key(source),
            "twin": key(row["twin"]) if line["why"] == "outdated" and row["twin"] else None,
            "origin": row["origin_note_id"] if row["origin_note_id"] != row["note_id"] else None,
            "score": _rounded(row["score"], 2),
            "scorer": row["scorer"],
            "changes": [c for c in row["changes"] or () if c["kind"] not in _KEPT_FOR] or None,
            "words": None if same else differences(source["text"], row["text"]),
        }
    return line


def dropped(change: Row, earlier_rows: list[Row]) -> Row:
    """An item that left a list. It may have been only a part of its snippet."""
    source = next(row for row in earlier_rows if row["end"] > change["source_start"])
    start, end = (change[f"source_{edge}"] - source["start"] for edge in ("start", "end"))
    text = source["text"]
    line = {"text": change["text"], "section": quoted(source)["section"], "source": key(source)}
    line |= {"words": ([text[:start], text[start:end], text[end:]], [])}
    return line | {"verdict": "dropped", "why": "dropped", "news": True}


def lead(row: Row) -> Row:
    return {"kind": row["kind"], "reason": row["reason"], "origin": row["origin_note_id"]}


def _why(row: Row) -> str:
    """The name of a reason in `detail.js`."""
    verdict, source = row["verdict"], earlier(row)
    if verdict == "copied":
        return "exact" if row["match"] == "exact" else "normalized"
    if verdict == "paraphrase":
        return "paraphrase"
    if source is None:
        return "unseen"
    if kept_for := [c["kind"] for c in row["changes"] or () if c["kind"] in _KEPT_FOR]:
        return kept_for[0]
    is_copy = row["twin"] is not None or row["match"] in ("exact", "normalized")
    if verdict == "new" and row["source"] is None and row.get("confidence") is not None:
        # The judge names the source of a copy that it keeps for its context or occasion.
        return "doubted"
    if verdict == "new":
        return "kept" if is_copy else "adds"
    if source["copy_key"] == row["copy_key"]:
        return "kept"
    return "outdated" if is_copy else "differs"


def _rounded(number: float | None, places: int) -> float | None:
    return None if number is None else round(number, places)
