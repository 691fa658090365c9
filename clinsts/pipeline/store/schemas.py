"""The stored tables. Results outlive releases, so these are spelt out and borrow from no module.

A release may add a nullable column. Anything else needs a new FORMAT_VERSION.
"""

import pyarrow as pa

FORMAT_VERSION = 2

_TIME = pa.timestamp("us", "UTC")
_CHANGE = pa.struct([("kind", pa.string()), ("before", pa.string()), ("after", pa.string())])
_ANSWER = pa.struct(
    [("key", pa.int64()), *((name, pa.float32()) for name in ("covered", "changed", "score"))]
)

NOTES = pa.schema(
    [
        ("note_id", pa.string()),
        ("patient_id", pa.string()),
        ("timestamp", _TIME),
        ("text", pa.string()),
        ("note_type", pa.string()),
        ("author", pa.string()),
        ("encounter_id", pa.string()),
        ("status", pa.string()),
        ("version", pa.int64()),
        ("sequence", pa.string()),
        ("kept", pa.map_(pa.string(), pa.string())),
        ("content_hash", pa.string()),
        ("source_file", pa.string()),
        ("source_row", pa.int64()),
        ("file_hash", pa.string()),
        ("run_id", pa.string()),
        ("bucket", pa.int32()),
    ]
)

SNIPPETS = pa.schema(
    [
        ("note_id", pa.string()),
        ("patient_id", pa.string()),
        ("timestamp", _TIME),
        ("start", pa.int32()),
        ("end", pa.int32()),
        ("text", pa.string()),
        ("text_hash", pa.string()),
        ("section_path", pa.list_(pa.string())),
        ("parent_start", pa.int32()),
        ("sentence_type", pa.string()),
        ("verdict", pa.string()),
        ("redundant", pa.bool_()),
        ("match", pa.string()),
        ("source_note_id", pa.string()),
        ("source_start", pa.int32()),
        ("source_end", pa.int32()),
        ("origin_note_id", pa.string()),
        ("score", pa.float64()),
        ("scorer", pa.string()),
        ("changes", pa.list_(_CHANGE)),
        ("confidence", pa.float64()),
        ("judged", pa.list_(_ANSWER)),
        ("run_id", pa.string()),
        ("bucket", pa.int32()),
    ]
)

REJECTS = pa.schema(
    [
        ("source_file", pa.string()),
        ("source_row", pa.int64()),
        ("note_id", pa.string()),
        ("patient_id", pa.string()),
        ("reason", pa.string()),
        ("run_id", pa.string()),
    ]
)

RUNS = pa.schema(
    [
        ("run_id", pa.string()),
        ("command", pa.string()),
        ("status", pa.string()),
        ("started", _TIME),
        ("finished", _TIME),
        ("clinsts_version", pa.string()),
        ("engine_version", pa.int32()),
        ("backend", pa.string()),
        # These three are JSON objects, so that a release can add keys.
        ("settings", pa.string()),
        ("versions", pa.string()),
        ("summary", pa.string()),
    ]
)

FILES = pa.schema(
    [
        ("file_hash", pa.string()),
        ("uri", pa.string()),
        ("size", pa.int64()),
        # A hash of the name, size and time, by which a nightly run skips the file unread.
        ("stamp", pa.string()),
        ("options_hash", pa.string()),
        ("notes", pa.int64()),
        ("rejects", pa.int64()),
        ("run_id", pa.string()),
    ]
)

ERASED = pa.schema([("salt", pa.string()), ("patient_hash", pa.string()), ("run_id", pa.string())])

TABLES = {
    "notes": NOTES,
    "snippets": SNIPPETS,
    "rejects": REJECTS,
    "runs": RUNS,
    "files": FILES,
    "erased": ERASED,
}

# Every patient that each note id has been stored under. Here `bucket` is of the note id.
OWNERS = "_owners"
_OWNERS = pa.schema([("note_id", pa.string()), ("patient_id", pa.string()), ("bucket", pa.int32())])

# These three last only until their job ends.
STAGED, STAGED_IDS, CHECKPOINT = SCRATCH = "_staging", "_staging_ids", "_checkpoint"
_ERASED = ("erased", pa.bool_())
_STAGED = pa.schema(
    [
        *NOTES,
        # Higher for a file that came later to the inbox.
        ("arrival", pa.int64()),
        # From a file that the result knows, read again with other flags.
        ("replay", pa.bool_()),
        _ERASED,
    ]
)

# TABLES are published with a Delta log each. The others are known only to the manifest.
SCHEMAS = TABLES | {
    OWNERS: _OWNERS,
    STAGED: _STAGED,
    STAGED_IDS: pa.schema([*_OWNERS, _ERASED]),
    CHECKPOINT: pa.schema([("json", pa.large_binary())]),
}

MANIFEST = pa.schema(
    [
        ("table", pa.string()),
        ("path", pa.string()),
        ("size", pa.int64()),
        ("rows", pa.int64()),
        ("first_bucket", pa.int32()),
        ("last_bucket", pa.int32()),
        ("engine_version", pa.int32()),
        ("state", pa.string()),
        ("draft_key", pa.string()),
        ("retired", _TIME),
    ]
)
