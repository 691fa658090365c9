"""What every input format is read into."""

import pyarrow as pa

CURRENT, SUPERSEDED, RETRACTED = "current", "superseded", "retracted"

MAX_NOTE_CHARS = 2_000_000
# Markup may be many times the length of the text that it holds.
MAX_MARKUP_CHARS = 16 * MAX_NOTE_CHARS
TOO_LONG = f"longer than {MAX_NOTE_CHARS:,} characters"

NOTE_SCHEMA = pa.schema(
    [
        ("note_id", pa.string()),
        ("patient_id", pa.string()),
        ("timestamp", pa.timestamp("us", "UTC")),
        ("text", pa.string()),
        ("note_type", pa.string()),
        ("author", pa.string()),
        ("encounter_id", pa.string()),
        ("status", pa.string()),
        ("version", pa.int64()),
        # Orders notes of one time, or none. A key, as a rank would shift with a late note.
        ("sequence", pa.string()),
        ("kept", pa.map_(pa.string(), pa.string())),
        ("content_hash", pa.string()),
        ("source_file", pa.string()),
        ("source_row", pa.int64()),
    ]
)

REJECT_SCHEMA = pa.schema(
    [
        ("source_file", pa.string()),
        ("source_row", pa.int64()),
        ("note_id", pa.string()),
        ("patient_id", pa.string()),
        ("reason", pa.string()),
    ]
)
