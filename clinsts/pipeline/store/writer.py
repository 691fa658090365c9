"""The one writer of a result: it claims the manifest, commits, and clears away what is unused."""

from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from clinsts.pipeline.store.delta import DeltaLog
from clinsts.pipeline.store.edit import Edit
from clinsts.pipeline.store.folder import DataFile, Folder
from clinsts.pipeline.store.manifest import Manifest, mark_as_result, stored_format
from clinsts.pipeline.store.publisher import Publisher
from clinsts.pipeline.store.schemas import FORMAT_VERSION, MANIFEST
from clinsts.pipeline.store.snapshot import Snapshot
from clinsts.pipeline.store.sweep import EVERY_TABLE, SMALL_TABLES, Sweep

_KEEP_RETIRED = timedelta(hours=12)


class Writer:
    def __init__(self, folder: Folder, run_id: str) -> None:
        self.folder, self.run_id = folder, run_id
        self._log = DeltaLog.load_or_create(folder, "manifest", MANIFEST)
        self._manifest = Manifest.read(self._log)
        self._files = set(self._manifest.live)
        self._working: Snapshot | None = None
        # Every file that this run has had in hand, whether or not it keeps it.
        self._handled: set[DataFile] = set()
        self._has_finished = False
        self._sweep = Sweep(folder, self._log.version)
        published = None if self._sweep.is_due else self._manifest.live
        self._publisher = Publisher(folder, published, self.was_overtaken)

    @property
    def visible(self) -> Snapshot:
        return Snapshot(self.folder, self._manifest.live)

    @property
    def working(self) -> Snapshot:
        """The result with this run's edits, committed or not."""
        self._working = self._working or Snapshot(self.folder, frozenset(self._files))
        return self._working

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
        listed = self._sweep.listed(EVERY_TABLE if self._sweep.is_due else ("manifest",))
        present = listed - self._log.paths() | {file.path for file in self._manifest.retired}
        manifest, oldest = self._manifest, datetime.now(UTC) - _KEEP_RETIRED
        if manifest.draft_key != job_key:
            manifest = Manifest(manifest.live, retired=manifest.retired)
        retired = {file: at for file, at in manifest.retired.items() if at > oldest}
        self._commit(replace(manifest, retired=retired))
        self._files, self._working = set(manifest.draft or manifest.live), None
        self._handled |= manifest.draft
        self._publisher.publish(manifest.live)
        self.folder.delete(present - self._manifest.paths())

    def edit(self) -> Edit:
        return Edit(self.folder, self.run_id)

    def apply(self, edit: Edit) -> None:
        edit.applied_to(self._files)
        self._handled |= edit.added
        self._working = None

    def discard(self, files: Iterable[DataFile]) -> None:
        """Delete scratch files at once, unless the manifest still has a use for them."""
        self.folder.delete(file.path for file in set(files) - self._manifest.files())

    def save_draft(self, job_key: str, scratch: Iterable[DataFile], visible: bool) -> None:
        """Keep the progress for a rerun of the same job, and perhaps show it to readers."""
        manifest = self._with_live() if visible else self._manifest
        draft, before = frozenset(self._files), self._manifest.scratch
        self._commit(replace(manifest, draft=draft, draft_key=job_key, scratch=frozenset(scratch)))
        if visible:
            self._publisher.publish(manifest.live)
        self.discard(before)

    def commit(self) -> None:
        scratch = self._manifest.scratch
        self._finish(self._with_live())
        self.discard(scratch | self._handled)
        self._has_finished = True

    def commit_and_purge(self) -> None:
        """Commit, and delete every replaced file at once, whoever may be reading it."""
        present = self._sweep.listed(EVERY_TABLE)
        self._finish(Manifest(frozenset(self._files)))
        self.folder.delete(present - self._manifest.paths())
        self._has_finished = True

    def clear_own_leftovers(self) -> None:
        """A commit that seemed to fail may have landed, so then the stored manifest is asked."""
        manifest, lists_all = self._manifest, self._sweep.is_due or not self._has_finished
        if not self._has_finished:
            manifest = Manifest.read(DeltaLog.load_or_create(self.folder, "manifest", MANIFEST))
        unused = self._sweep.listed(EVERY_TABLE if lists_all else SMALL_TABLES) - manifest.paths()
        own = (path for path in unused if self.run_id in path and not path.startswith("manifest/"))
        self.folder.delete(own)
        if self._has_finished:
            self._sweep.mark(self._log.version)

    def was_overtaken(self) -> bool:
        """Only where there is no lock can another run have claimed the result."""
        return not self.folder.is_local and self._log.is_stale()

    def _with_live(self) -> Manifest:
        gone = dict.fromkeys(self._manifest.live - self._files, datetime.now(UTC))
        return Manifest(frozenset(self._files), retired=self._manifest.retired | gone)

    def _commit(self, manifest: Manifest) -> None:
        manifest.commit(self._log, self.run_id)
        self._manifest = manifest

    def _finish(self, manifest: Manifest) -> None:
        self._commit(manifest)
        self._publisher.publish(manifest.live)
