"""The Delta log of one table. It learns file names and bucket ranges, never text or ids."""

import json
import os
import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
from deltalake import CommitProperties, DeltaTable, PostCommitHookProperties, Schema
from deltalake.exceptions import CommitFailedError, DeltaError, TableNotFoundError
from deltalake.transaction import AddAction, RemoveAction

from clinsts.pipeline.store.folder import DataFile, Folder

# Each load reads every commit since the last checkpoint, several times over.
_COMMITS_TO_A_CHECKPOINT = 5


class Conflict(Exception):
    """Someone else committed first."""


class DeltaLog:
    """Stays at the version that it loaded or committed, which is how it sees a conflict."""

    def __init__(self, folder: Folder, name: str, table: DeltaTable) -> None:
        self.folder, self.name, self._loaded = folder, name, table
        self.version = table.version()

    @property
    def _table(self) -> DeltaTable:
        if self._loaded.version() != self.version:
            self._loaded.load_as_version(self.version)
        return self._loaded

    @classmethod
    def load(cls, folder: Folder, name: str) -> "DeltaLog | None":
        if not folder.exists(f"{name}/_delta_log"):
            return None
        try:
            table = DeltaTable(_uri(folder, name), storage_options=_storage_options(folder))
        except TableNotFoundError:
            return None
        return cls(folder, name, table)

    @classmethod
    def load_or_create(cls, folder: Folder, name: str, schema: pa.Schema) -> "DeltaLog":
        if log := cls.load(folder, name):
            log._add_columns(schema)
            return log
        statistics = (
            {"delta.dataSkippingStatsColumns": "bucket"}
            if "bucket" in schema.names
            else {"delta.dataSkippingNumIndexedCols": "0"}
        )
        table = DeltaTable.create(
            _uri(folder, name),
            schema,
            mode="ignore",
            configuration=statistics,
            storage_options=_storage_options(folder),
        )
        return cls(folder, name, table)

    def _add_columns(self, schema: pa.Schema) -> None:
        """Those that the table was created without, by an earlier release."""
        present = {field.name for field in self._table.schema().fields}
        if new := [field for field in schema if field.name not in present]:
            self._table.alter.add_columns(Schema.from_arrow(pa.schema(new)).fields)
            self.version = self._loaded.version()

    def paths(self) -> set[str]:
        return {f"{self.name}/{uri.rpartition('/')[2]}" for uri in self._table.file_uris()}

    def is_stale(self) -> bool:
        return self.folder.exists(f"{self.name}/_delta_log/{self.version + 1:020}.json")

    def replace_files(self, files: Collection[DataFile]) -> None:
        """Make `files` the table's content, in one commit."""
        present, now = self.paths(), int(time.time() * 1000)
        gone = present - {file.path for file in files}
        actions: list[AddAction | RemoveAction] = [
            *(RemoveAction(path.partition("/")[2], True, now) for path in sorted(gone)),
            *(_add(file, now) for file in files if file.path not in present),
        ]
        if not actions:
            return
        try:
            self._table.create_write_transaction(
                actions,
                "append",
                self._table.schema(),
                commit_properties=CommitProperties(max_commit_retries=0),
                post_commithook_properties=PostCommitHookProperties(False, False),
            )
        except DeltaError as error:
            # A full disk can fail a commit too.
            if isinstance(error, CommitFailedError) and self.is_stale():
                raise Conflict from error
            raise OSError(str(error)) from error
        self.version += 1
        if self.version % _COMMITS_TO_A_CHECKPOINT == 0 or len(actions) > 1000 + len(files) / 10:
            # Readers then start from here, and entries of over 30 days ago go. It can wait.
            with suppress(DeltaError, OSError):
                self._table.create_checkpoint()
                self._table.cleanup_metadata()


def _add(file: DataFile, now: int) -> AddAction:
    statistics: dict[str, object] = {"numRecords": file.rows}
    if file.table in ("notes", "snippets"):
        statistics["minValues"] = {"bucket": file.shard.first}
        statistics["maxValues"] = {"bucket": file.shard.last}
        statistics["nullCount"] = {"bucket": 0}
    return AddAction(file.path.partition("/")[2], file.size, {}, now, True, json.dumps(statistics))


def _uri(folder: Folder, name: str) -> str:
    return Path(folder.uri, name).as_uri() if folder.is_local else f"{folder.uri}/{name}"


def _storage_options(folder: Folder) -> dict[str, str] | None:
    """Delta does not ask for a bucket's region, so it is told the one that Arrow has."""
    if not folder.uri.startswith("s3://"):
        return None
    options = {"aws_region": folder.filesystem.region}
    if endpoint := os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"):
        allow_http = str(endpoint.startswith("http:")).lower()
        options |= {"aws_endpoint_url": endpoint, "allow_http": allow_http}
    return options
