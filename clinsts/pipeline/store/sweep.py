"""Find files that nothing names any more, without listing a large result every night.

A run that ends well knows what it dropped, and leaves a mark. Everything is listed after any other
ending, and once a week for what a killed worker wrote.
"""

import json
from datetime import UTC, datetime, timedelta

from clinsts.pipeline.store.folder import FILE_ROWS, Folder
from clinsts.pipeline.store.schemas import SCHEMAS

_MARK = "_tidy.json"
_BETWEEN_SWEEPS = timedelta(days=7)

EVERY_TABLE = (*SCHEMAS, "manifest")
SMALL_TABLES = tuple(table for table in SCHEMAS if table not in FILE_ROWS)


class Sweep:
    def __init__(self, folder: Folder, manifest_version: int) -> None:
        self._folder, now = folder, datetime.now(UTC)
        last = self._last(manifest_version)
        self.is_due = last is None or now - last > _BETWEEN_SWEEPS
        self._at = last if last and not self.is_due else now

    def listed(self, tables: tuple[str, ...]) -> set[str]:
        paths = (path for name in tables for path in self._folder.entries(name))
        return {path for path in paths if path.endswith(".parquet")}

    def mark(self, manifest_version: int) -> None:
        """As of this commit, every table is published and no dropped file is left."""
        mark = {"manifest_version": manifest_version, "swept": self._at.isoformat()}
        self._folder.write_text(_MARK, json.dumps(mark) + "\n")

    def _last(self, manifest_version: int) -> datetime | None:
        """None if there has been a commit since the mark, by whatever run or release."""
        try:
            mark = json.loads(self._folder.read_text(_MARK))
            is_current = mark["manifest_version"] == manifest_version
            return datetime.fromisoformat(mark["swept"]) if is_current else None
        except (OSError, ValueError, KeyError, TypeError):
            return None
