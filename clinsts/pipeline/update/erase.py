"""Remove patients, and every trace of their ids, from a result."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.pipeline.executor.choice import Executors
from clinsts.pipeline.store import Snapshot, open_result
from clinsts.pipeline.store.access import writing
from clinsts.pipeline.store.edit import Edit, batches
from clinsts.pipeline.store.folder import DataFile, Folder, is_any
from clinsts.pipeline.store.ledger import RunRecord
from clinsts.pipeline.store.schemas import ERASED, OWNERS, RUNS, SCHEMAS, STAGED
from clinsts.pipeline.store.tombstones import Tombstones, mentions, without_mentions
from clinsts.pipeline.store.writer import Writer
from clinsts.pipeline.summary import Summary

_FILE_NAME_COLUMNS = {"notes": "source_file", "rejects": "source_file", "files": "uri"}
# These may hold a patient's note under someone else.
_BY_NOTE_ID = ("rejects", OWNERS)
_ROWS_IN_A_TASK = 200_000
_MOST_NOTES_WITHOUT_RAY = 2_000_000


def erase(folder: Folder, patient_ids: Sequence[str]) -> Summary:
    """Erasing someone again is harmless, and finishes an erasure that was interrupted."""
    open_result(folder.uri)
    record = RunRecord("erase")
    with writing(folder, record.summary.run_id) as writer, Executors() as executors:
        _require_known(writer, patient_ids)
        writer.claim(writer.run_id)
        stored = writer.working
        note_ids = stored.read_patients("notes", patient_ids, ["note_id"])["note_id"].to_pylist()
        record.settings, record.summary.notes_erased = stored.settings, len(note_ids)
        # Any note may have come in a file that is named after the patient.
        files = [f for table in {*_FILE_NAME_COLUMNS, *_BY_NOTE_ID} for f in stored.files_of(table)]
        files += stored.files_holding("snippets", patient_ids)
        eraser = Eraser(folder, writer.run_id, patient_ids, note_ids)
        executor = executors.choose(stored.rows("notes") <= _MOST_NOTES_WITHOUT_RAY)
        for edit in executor.map(eraser.erase, batches(files, _ROWS_IN_A_TASK)):
            writer.apply(edit)
        _blank_summaries(writer, patient_ids)
        _add_tombstones(writer, patient_ids)
        record.finish(writer)
        writer.commit_and_purge()
        record.publish(folder)
    return record.summary


@dataclass(frozen=True)
class Eraser:
    folder: Folder
    run_id: str
    patients: Sequence[str]
    note_ids: Sequence[str]

    def erase(self, files: list[DataFile]) -> Edit:
        edit = Edit(self.folder, self.run_id)
        for file in files:
            clues = {"note_id", "patient_id", _FILE_NAME_COLUMNS.get(file.table)}
            names = [name for name in SCHEMAS[file.table].names if name in clues]
            rows = self.folder.read(file.table, [file], names)
            if not self._cleaned(file.table, rows).equals(rows):
                edit.replace(
                    [file], self._cleaned(file.table, self.folder.read(file.table, [file]))
                )
        return edit

    def _cleaned(self, table: str, rows: pa.Table) -> pa.Table:
        if "patient_id" in rows.schema.names:
            rows = rows.filter(~is_any("patient_id", self.patients))
        if table in _BY_NOTE_ID:
            rows = rows.filter(~is_any("note_id", self.note_ids))
        for patient in self.patients if table in _FILE_NAME_COLUMNS else ():
            rows = without_mentions(rows, _FILE_NAME_COLUMNS[table], patient)
        return rows


def _require_known(writer: Writer, patient_ids: Sequence[str]) -> None:
    """A mistyped id must not pass for an erasure, nor bar whoever has that id."""
    kept, tombstones = (
        Snapshot(writer.folder, frozenset(writer.kept_files)),
        Tombstones.of(writer.visible),
    )
    unknown = [
        patient for patient in patient_ids if tombstones.hash(patient) not in tombstones.hashes
    ]
    for table in ("notes", STAGED, *_BY_NOTE_ID):
        files = kept.files_of(table) if table in _BY_NOTE_ID else kept.files_holding(table, unknown)
        rows = writer.folder.read(table, files, ["patient_id"], is_any("patient_id", unknown))
        held = set(pc.unique(rows["patient_id"]).to_pylist())
        if not (unknown := [patient for patient in unknown if patient not in held]):
            return
    raise ClinstsError(
        f"{writer.folder.uri} has no patient {unknown[0]!r}, and nothing was erased: give the "
        "id exactly as the patient_id column has it"
    )


def _blank_summaries(writer: Writer, patients: Sequence[str]) -> None:
    """A summary's messages name files."""
    stored, edit = writer.working, writer.edit()
    rows = stored.read("runs").to_pylist()
    for row in rows:
        summary = json.loads(row["summary"])
        for key in ("files_waiting", "files_failed"):
            summary[key] = [
                "(erased)" if any(mentions(message, patient) for patient in patients) else message
                for message in summary[key]
            ]
        row["summary"] = json.dumps(summary)
    if rows:
        edit.replace(stored.files_of("runs"), pa.Table.from_pylist(rows, RUNS))
    writer.apply(edit)


def _add_tombstones(writer: Writer, patients: Sequence[str]) -> None:
    tombstones, edit = Tombstones.of(writer.working), writer.edit()
    rows = [
        {"salt": tombstones.salt, "patient_hash": hashed, "run_id": writer.run_id}
        for hashed in sorted(set(map(tombstones.hash, patients)) - tombstones.hashes)
    ]
    edit.compact(writer.working.files_of("erased"))
    edit.append("erased", pa.Table.from_pylist(rows, ERASED))
    writer.apply(edit)
