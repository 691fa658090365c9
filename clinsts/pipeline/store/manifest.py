"""The list of every file in a result. Delta commits one table at a time, so this one decides."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from clinsts.errors import ClinstsError
from clinsts.pipeline.store.buckets import Shard
from clinsts.pipeline.store.folder import MARKER, DataFile, Folder
from clinsts.pipeline.store.schemas import FORMAT_VERSION, MANIFEST

if TYPE_CHECKING:
    from clinsts.pipeline.store.delta import DeltaLog


@dataclass(frozen=True)
class Manifest:
    live: frozenset[DataFile] = frozenset()
    # What the result will be when the job named by `draft_key` ends: its progress so far.
    draft: frozenset[DataFile] = frozenset()
    draft_key: str | None = None
    # What else that job needs to go on, such as its staged notes.
    scratch: frozenset[DataFile] = frozenset()
    # Replaced files, kept a while for whoever is still reading them.
    retired: dict[DataFile, datetime] = field(default_factory=dict)

    @classmethod
    def read(cls, log: "DeltaLog") -> "Manifest":
        rows = log.folder.read_parquet(dict.fromkeys(log.paths()), MANIFEST).to_pylist()
        return cls(
            frozenset(_file(row) for row in rows if row["state"] == "live"),
            frozenset(_file(row) for row in rows if row["state"] == "draft"),
            next((row["draft_key"] for row in rows if row["draft_key"]), None),
            frozenset(_file(row) for row in rows if row["state"] == "scratch"),
            {_file(row): row["retired"] for row in rows if row["state"] == "retired"},
        )

    def commit(self, log: "DeltaLog", run_id: str) -> None:
        rows = pa.Table.from_pylist(list(self._rows()), MANIFEST)
        path, size = log.folder.write_parquet(f"manifest/{run_id}", rows)
        log.replace_files([DataFile("manifest", path, size, rows.num_rows)])

    def files(self) -> set[DataFile]:
        return {*self.live, *self.draft, *self.scratch, *self.retired}

    def paths(self) -> set[str]:
        return {file.path for file in self.files()}

    def _rows(self) -> Iterator[dict[str, Any]]:
        yield from (_row(file, state="live") for file in self.live)
        yield from (_row(file, state="draft", draft_key=self.draft_key) for file in self.draft)
        yield from (_row(file, state="scratch") for file in self.scratch)
        yield from (_row(file, state="retired", retired=at) for file, at in self.retired.items())


def _row(file: DataFile, **state: Any) -> dict[str, Any]:
    return vars(file) | {"first_bucket": file.shard.first, "last_bucket": file.shard.last} | state


def _file(row: dict[str, Any]) -> DataFile:
    shard = Shard(row["first_bucket"], row["last_bucket"])
    return DataFile(
        row["table"], row["path"], row["size"], row["rows"], shard, row["engine_version"]
    )


def is_result(folder: Folder) -> bool:
    return stored_format(folder) is not None


def stored_format(folder: Folder) -> int | None:
    """None if the folder holds no result. One in a newer format is refused."""
    try:
        if not folder.exists(MARKER):
            return None
        version = int(json.loads(folder.read_text(MARKER))["format_version"])
    except OSError as error:
        raise ClinstsError(f"cannot open {folder.uri}: {error}") from None
    except (ValueError, KeyError, TypeError):
        raise ClinstsError(f"{folder.uri}/{MARKER} is damaged: restore it from a copy") from None
    if version > FORMAT_VERSION:
        raise ClinstsError(
            f"{folder.uri} is stored in format {version}, and this release reads up to format "
            f"{FORMAT_VERSION}: upgrade clinsts"
        )
    return version


def mark_as_result(folder: Folder) -> None:
    folder.write_text(MARKER, json.dumps({"format_version": FORMAT_VERSION}) + "\n")
