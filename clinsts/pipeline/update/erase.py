"""Remove a patient, and every trace of their id, from a result."""

import json
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.pipeline.store import open_result
from clinsts.pipeline.store.buckets import bucket_of
from clinsts.pipeline.store.folder import Folder, is_any
from clinsts.pipeline.store.ledger import RunRecord
from clinsts.pipeline.store.schemas import ERASED, RUNS
from clinsts.pipeline.store.tombstones import Tombstones, mentions, without_mentions
from clinsts.pipeline.store.writer import Writer, writing
from clinsts.pipeline.summary import Summary

_FILE_NAME_COLUMNS = {"notes": "source_file", "rejects": "source_file", "files": "uri"}


def erase(folder: Folder, patient_ids: Sequence[str]) -> Summary:
    """Erasing someone again is harmless, and finishes an erasure that was interrupted."""
    open_result(folder.uri)
    record = RunRecord("erase")
    with writing(folder, record.summary.run_id) as writer:
        _require_known(writer, patient_ids)
        writer.claim(writer.run_id)
        record.settings = writer.visible.settings
        for patient in patient_ids:
            record.summary.notes_erased += _delete_rows(writer, patient)
            _blank_file_names(writer, patient)
            _blank_summaries(writer, patient)
            _add_tombstone(writer, patient)
        record.finish(writer)
        writer.commit_and_purge()
        record.publish(folder)
    return record.summary


def _require_known(writer: Writer, patient_ids: Sequence[str]) -> None:
    """A mistyped id must not pass for an erasure, nor bar whoever has that id."""
    stored, buckets = writer.visible, [bucket_of(patient) for patient in patient_ids]
    files = [f for f in writer.kept_files if any(f.shard.holds(bucket) for bucket in buckets)]
    theirs = is_any("patient_id", patient_ids)
    rows = [
        stored.folder.read(table, files, ["patient_id"], theirs) for table in ("notes", "rejects")
    ]
    held, tombstones = set(pa.concat_tables(rows)["patient_id"].to_pylist()), Tombstones.of(stored)
    for patient in patient_ids:
        if patient not in held and tombstones.hash(patient) not in tombstones.hashes:
            raise ClinstsError(
                f"{stored.folder.uri} has no patient {patient!r}, and nothing was erased: give the "
                "id exactly as the patient_id column has it"
            )


def _delete_rows(writer: Writer, patient: str) -> int:
    stored, edit, theirs = writer.working, writer.edit(), is_any("patient_id", [patient])
    note_ids = stored.read_patients("notes", [patient], ["note_id"])["note_id"].to_pylist()
    notes = edit.delete_where(stored.files_holding("notes", [patient]), theirs)
    edit.delete_where(stored.files_holding("snippets", [patient]), theirs)
    edit.delete_where(stored.files_of("rejects"), theirs | is_any("note_id", note_ids))
    writer.apply(edit)
    return notes


def _blank_file_names(writer: Writer, patient: str) -> None:
    stored, edit = writer.working, writer.edit()
    for table, column in _FILE_NAME_COLUMNS.items():
        for file in stored.files_of(table):
            names = pc.unique(stored.folder.read(table, [file], [column])[column]).to_pylist()
            if any(mentions(name, patient) for name in names):
                rows = stored.folder.read(table, [file])
                edit.replace([file], without_mentions(rows, column, patient))
    writer.apply(edit)


def _blank_summaries(writer: Writer, patient: str) -> None:
    """A summary's messages name files."""
    stored, edit = writer.working, writer.edit()
    rows = stored.read("runs").to_pylist()
    for row in rows:
        summary = json.loads(row["summary"])
        for key in ("files_waiting", "files_failed"):
            summary[key] = ["(erased)" if mentions(m, patient) else m for m in summary[key]]
        row["summary"] = json.dumps(summary)
    if rows:
        edit.replace(stored.files_of("runs"), pa.Table.from_pylist(rows, RUNS))
    writer.apply(edit)


def _add_tombstone(writer: Writer, patient: str) -> None:
    tombstones, edit = Tombstones.of(writer.working), writer.edit()
    if tombstones.hash(patient) in tombstones.hashes:
        return
    row = {"salt": tombstones.salt, "patient_hash": tombstones.hash(patient)}
    edit.compact(writer.working.files_of("erased"))
    edit.append("erased", pa.Table.from_pylist([row | {"run_id": writer.run_id}], ERASED))
    writer.apply(edit)
