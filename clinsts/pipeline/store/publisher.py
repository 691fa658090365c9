"""Bring each table's own Delta log up to the manifest, for DuckDB, Polars and Spark."""

from collections.abc import Callable

from clinsts.pipeline.store.delta import Conflict, DeltaLog
from clinsts.pipeline.store.folder import DataFile, Folder
from clinsts.pipeline.store.schemas import TABLES


class Publisher:
    """With `published`, the files that the logs are known to name, it opens only what changes."""

    def __init__(
        self,
        folder: Folder,
        published: frozenset[DataFile] | None,
        was_overtaken: Callable[[], bool],
    ) -> None:
        self._folder, self._published, self._was_overtaken = folder, published, was_overtaken
        self._logs: dict[str, DeltaLog] = {}

    def publish(self, live: frozenset[DataFile]) -> None:
        changed = TABLES if self._published is None else {f.table for f in live ^ self._published}
        for name in (name for name in TABLES if name in changed):
            files = [file for file in live if file.table == name]
            try:
                self._publish_table(name, files)
            except Conflict:
                # A writer that this one overtook was still publishing.
                del self._logs[name]
                self._publish_table(name, files)
        self._published = live

    def _publish_table(self, name: str, files: list[DataFile]) -> None:
        if name not in self._logs:
            self._logs[name] = DeltaLog.load_or_create(self._folder, name, TABLES[name])
            if self._was_overtaken():
                raise Conflict
        self._logs[name].replace_files(files)
