"""The Binary resources of an export, for attachments that point at them. Nothing is fetched."""

import json
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from clinsts.notes.files import DamagedFile, File, IncompleteFile
from clinsts.notes.formats.fhir.elements import string

# Some servers give each kind of resource a folder within the export.
_NAME_IN_EXPORT = re.compile(r"(/(Binary|DocumentReference|DiagnosticReport)s?)?/[^/]*$", re.I)
_OTHERS_BEFORE_GIVING_UP = 100


def export_of(file: File) -> str:
    return _NAME_IN_EXPORT.sub("", file.uri)


class Binaries:
    """Indexed when first asked for, in a temporary database that no other process can open."""

    def __init__(
        self, companions: Sequence[File], resources: Callable[[File], Iterator[dict[str, Any]]]
    ) -> None:
        self._companions, self._resources = companions, resources
        self._indexed: set[str] = set()
        self._asked: set[str] = set()
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.execute("CREATE TABLE binaries (id, export, file, modified, resource)")
        self._database.execute("CREATE INDEX by_id ON binaries (id, export)")

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self._database.close()

    def get(self, asking: File, name: str) -> Any:
        """Where an inbox holds an id twice, the file's own wins, and then the nearest in time."""
        export = export_of(asking)
        self._index(asking, is_own=True)
        if export not in self._asked:
            self._asked.add(export)
            for file in self._companions:
                if export_of(file) == export:
                    self._index(file, is_own=False)
        found = self._database.execute(
            "SELECT resource FROM binaries WHERE id = ? AND export = ? "
            "ORDER BY file != ?, abs(modified - ?) LIMIT 1",
            (json.dumps(name), export, asking.uri, asking.modified),
        ).fetchone()
        return json.loads(found[0]) if found else None

    def _index(self, file: File, is_own: bool) -> None:
        if file.uri in self._indexed:
            return
        self._indexed.add(file.uri)
        binaries = 0
        try:
            for number, resource in enumerate(self._resources(file)):
                if resource["resourceType"] == "Binary":
                    binaries += 1
                    names = {
                        string(resource, "id"),
                        string(resource, "fullUrl").removeprefix("urn:uuid:"),
                    }
                    stored = export_of(file), file.uri, file.modified, json.dumps(resource)
                    rows = [(json.dumps(name), *stored) for name in names if name]
                    self._database.executemany("INSERT INTO binaries VALUES (?, ?, ?, ?, ?)", rows)
                elif number >= _OTHERS_BEFORE_GIVING_UP and not binaries and not is_own:
                    return
        except DamagedFile as error:
            # Notes wait for their attachments. Any other fault is reported with its own file.
            if binaries and isinstance(error, IncompleteFile):
                raise
