"""The one writer of a result: it claims the manifest, commits, and clears away what is unused."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from clinsts.pipeline.store.delta import Conflict, DeltaLog
from clinsts.pipeline.store.edit import Edit
from clinsts.pipeline.store.folder import DataFile, Folder
from clinsts.pipeline.store.manifest import Manifest, mark_as_result, stored_format
from clinsts.pipeline.store.schemas import FORMAT_VERSION, MANIFEST, SCHEMAS, TABLES
from clinsts.pipeline.store.snapshot import Snapshot

_KEEP_RETIRED = timedelta(hours=12)


class Writer:
    def __init__(self, folder: Folder, run_id: str) -> None:
        self.folder, self.run_id = folder, run_id
        self._log = DeltaLog.load_or_create(folder, "manifest", MANIFEST)
        self._manifest = Manifest.read(self._log)
        self._files = set(self._manifest.live)
        self._tables: dict[str, DeltaLog] = {}

    @property
    def visible(self) -> Snapshot:
        return Snapshot(self.folder, self._manifest.live)

    @property
    def working(self) -> Snapshot:
        """The result with this run's edits, committed or not."""
        return Snapshot(self.folder, frozenset(self._files))

    @property
    def kept_files(self) -> set[DataFile]:
        """Old versions and drafts too."""
        return self._manifest.files()

    @property
    def draft_key(self) -> str | None:
        """That of a job which stopped before its end."""
        return self._manifest.draft_key

    @property
    def scratch(self) -> Snapshot:
        return Snapshot(self.folder, self._manifest.scratch)

    def claim(self, job_key: str) -> None:
        """Make every other writer's next commit fail. Only this job's own draft is taken up.

        Files are listed first: one that the claim then leaves out can never be committed.
        """
        if stored_format(self.folder) != FORMAT_VERSION:
            mark_as_result(self.folder)
        present = self._stored_paths() - self._log.paths()
        manifest, oldest = self._manifest, datetime.now(UTC) - _KEEP_RETIRED
        if manifest.draft_key != job_key:
            manifest = Manifest(manifest.live, retired=manifest.retired)
        retired = {file: at for file, at in manifest.retired.items() if at > oldest}
        self._commit(replace(manifest, retired=retired))
        self._files = set(manifest.draft or manifest.live)
        self._publish()
        self.folder.delete(present - self._manifest.paths())

    def edit(self) -> Edit:
        return Edit(self.folder, self.run_id)

    def apply(self, edit: Edit) -> None:
        edit.applied_to(self._files)

    def discard(self, files: Iterable[DataFile]) -> None:
        """Delete scratch files at once, unless the manifest still has a use for them."""
        self.folder.delete(file.path for file in set(files) - self._manifest.files())

    def save_draft(self, job_key: str, scratch: Iterable[DataFile], visible: bool) -> None:
        """Keep the progress for a rerun of the same job, and perhaps show it to readers."""
        manifest = self._with_live() if visible else self._manifest
        draft, before = frozenset(self._files), self._manifest.scratch
        self._commit(replace(manifest, draft=draft, draft_key=job_key, scratch=frozenset(scratch)))
        if visible:
            self._publish()
        self.discard(before)

    def commit(self) -> None:
        scratch = self._manifest.scratch
        self._commit(self._with_live())
        self._publish()
        self.discard(scratch)

    def commit_and_purge(self) -> None:
        """Commit, and delete every replaced file at once, whoever may be reading it."""
        present = self._stored_paths()
        self._commit(Manifest(frozenset(self._files)))
        self._publish()
        self.folder.delete(present - self._manifest.paths())

    def clear_own_leftovers(self) -> None:
        """A commit that seemed to fail may have landed, so the stored manifest is asked."""
        log = DeltaLog.load_or_create(self.folder, "manifest", MANIFEST)
        unused = self._stored_paths() - Manifest.read(log).paths()
        own = (path for path in unused if self.run_id in path and not path.startswith("manifest/"))
        self.folder.delete(own)

    def was_overtaken(self) -> bool:
        return self._log.is_stale()

    def _with_live(self) -> Manifest:
        gone = dict.fromkeys(self._manifest.live - self._files, datetime.now(UTC))
        return Manifest(frozenset(self._files), retired=self._manifest.retired | gone)

    def _commit(self, manifest: Manifest) -> None:
        manifest.commit(self._log, self.run_id)
        self._manifest = manifest

    def _publish(self) -> None:
        """Bring each table's own log up to the manifest, for DuckDB, Polars and Spark."""
        for name in TABLES:
            files = [file for file in self._manifest.live if file.table == name]
            try:
                self._publish_table(name, files)
            except Conflict:
                # A writer that this one overtook was still publishing.
                del self._tables[name]
                self._publish_table(name, files)

    def _publish_table(self, name: str, files: list[DataFile]) -> None:
        if name not in self._tables:
            self._tables[name] = DeltaLog.load_or_create(self.folder, name, TABLES[name])
            if not self.folder.is_local and self.was_overtaken():
                raise Conflict
        self._tables[name].replace_files(files)

    def _stored_paths(self) -> set[str]:
        listed = (path for name in (*SCHEMAS, "manifest") for path in self.folder.entries(name))
        return {path for path in listed if path.endswith(".parquet")}
