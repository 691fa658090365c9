"""What the user can say about their files."""

import codecs
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from clinsts.errors import ClinstsError

# The option that names each field's column.
COLUMN_OPTIONS = {
    "note_id": "note_id_column",
    "patient_id": "patient_column",
    "timestamp": "time_column",
    "text": "text_column",
    "note_type": "type_column",
    "author": "author_column",
    "encounter_id": "encounter_column",
    "status": "status_column",
    "version": "version_column",
    "line": "line_column",
}
DATE_ORDERS = ("mdy", "dmy")
SCOPES = ("patient", "note")


def column_flag(field: str) -> str:
    return "--" + COLUMN_OPTIONS[field].replace("_", "-")


@dataclass(frozen=True)
class ReadOptions:
    note_id_column: str | None = None
    patient_column: str | None = None
    time_column: str | None = None
    text_column: str | None = None
    type_column: str | None = None
    author_column: str | None = None
    encounter_column: str | None = None
    status_column: str | None = None
    version_column: str | None = None
    line_column: str | None = None
    keep_columns: tuple[str, ...] = ()
    encoding: str = "utf-8"
    timezone: str = "UTC"
    date_order: str | None = None
    scope: str = "patient"
    patient_folder: int | None = None

    def __post_init__(self) -> None:
        if self.scope not in SCOPES:
            raise ClinstsError(f"--scope is patient or note, not {self.scope!r}")
        if self.date_order not in (None, *DATE_ORDERS):
            raise ClinstsError(f"--date-order is mdy or dmy, not {self.date_order!r}")
        if self.patient_folder is not None and self.patient_folder < 1:
            raise ClinstsError(f"--patient-folder counts from 1, not {self.patient_folder}")
        try:
            "".encode(self.encoding)
        except LookupError:
            raise ClinstsError(
                f"unknown --encoding {self.encoding!r}: use a name such as cp1252 or utf-16"
            ) from None
        try:
            ZoneInfo(self.timezone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ClinstsError(
                f"unknown --timezone {self.timezone!r}: use a name such as America/Chicago"
            ) from None

    @classmethod
    def of(cls, keep_columns: str | Iterable[str] = (), **options: Any) -> "ReadOptions":
        """From a Python caller's keywords."""
        kept = (keep_columns,) if isinstance(keep_columns, str) else tuple(keep_columns)
        return cls(keep_columns=kept, **options)

    @property
    def codec(self) -> str:
        """The encoding, in the form that drops a byte-order mark."""
        return "utf-8-sig" if codecs.lookup(self.encoding).name == "utf-8" else self.encoding

    def column(self, field: str) -> str | None:
        return getattr(self, COLUMN_OPTIONS[field])
