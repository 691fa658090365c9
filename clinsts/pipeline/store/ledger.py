"""Record a run: its row in `runs`, and `summary.json` for a scheduler."""

import json
import secrets
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import pyarrow as pa
from deltalake.exceptions import DeltaError

from clinsts.errors import ClinstsError
from clinsts.pipeline.store.edit import Edit
from clinsts.pipeline.store.folder import Folder
from clinsts.pipeline.store.schemas import RUNS
from clinsts.pipeline.store.writer import Writer
from clinsts.pipeline.summary import Summary
from clinsts.redundancy.stages import ENGINE_VERSION
from clinsts.version import __version__

SUMMARY_FILE = "summary.json"
_SPARE, _SPARE_BYTES = "_summary.spare", 64 << 10


class RunRecord:
    def __init__(self, command: str) -> None:
        self.started = datetime.now(UTC)
        run_id = f"{self.started:%Y%m%dT%H%M%SZ}-{secrets.token_hex(4)}"
        self.summary = Summary(run_id, command, self.started.isoformat())
        self.settings: Mapping[str, object] = {}
        self.versions: Mapping[str, str] = {}
        self.finished: datetime | None = None

    def write_row(self, writer: Writer) -> None:
        """Put this run last in `runs`. Any other that was still running never finished."""
        stored, edit = writer.working, Edit(writer.folder, writer.run_id)
        rows = [row for row in stored.read("runs").to_pylist() if row["run_id"] != writer.run_id]
        rows = [r | {"status": "interrupted"} if r["status"] == "running" else r for r in rows]
        edit.removed.update(stored.files_of("runs"))
        edit.append("runs", pa.Table.from_pylist([*rows, self._row()], RUNS))
        writer.apply(edit)

    def finish(self, writer: Writer) -> None:
        result, summary = writer.working, self.summary
        summary.result_notes, summary.result_snippets = (
            result.rows("notes"),
            result.rows("snippets"),
        )
        older = (f for f in result.files_of("snippets") if (f.engine_version or 0) < ENGINE_VERSION)
        summary.result_snippets_from_older_engine = sum(file.rows for file in older)
        self._stop("partial" if summary.files_failed else "complete")
        self.write_row(writer)

    def publish(self, folder: Folder) -> None:
        """On a full disk, the run's last word is written over room that was kept for it."""
        text, is_running = self.summary.to_json(), self.finished is None
        if is_running and folder.is_local and not folder.exists(_SPARE):
            folder.write_text(_SPARE, " " * _SPARE_BYTES)
        try:
            folder.write_text(SUMMARY_FILE, text)
        except OSError:
            if is_running or not folder.is_local or not folder.exists(_SPARE):
                raise
            spare = Path(folder.full(_SPARE))
            with spare.open("r+b") as file:
                file.truncate(file.write(text.encode()))
            spare.replace(folder.full(SUMMARY_FILE))

    def publish_failure(self, folder: Folder, error: BaseException) -> None:
        if isinstance(error, OSError | DeltaError):
            error = folder.failure(error)
        self.summary.error = str(error) if isinstance(error, ClinstsError) else type(error).__name__
        self._stop("failed")
        with suppress(OSError):
            self.publish(folder)

    def _stop(self, status: str) -> None:
        self.finished = datetime.now(UTC)
        self.summary.status, self.summary.finished = status, self.finished.isoformat()
        self.summary.seconds = round((self.finished - self.started).total_seconds(), 3)

    def _row(self) -> dict[str, object]:
        return {
            "run_id": self.summary.run_id,
            "command": self.summary.command,
            "status": self.summary.status,
            "started": self.started,
            "finished": self.finished,
            "clinsts_version": __version__,
            "engine_version": ENGINE_VERSION,
            "backend": self.versions.get("backend", "none"),
            "settings": json.dumps(self.settings),
            "versions": json.dumps({k: v for k, v in self.versions.items() if k != "backend"}),
            "summary": json.dumps(asdict(self.summary)),
        }
