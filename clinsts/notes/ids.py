"""The spellings of an id: those that mean none, those that lost digits, and 7.0 for 7."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.notes.findings import StoredIds

SPREADSHEET_ERROR = r"#+|#(N/A|[A-Z/0]+[!?])"
_NOTHING = rf"{SPREADSHEET_ERROR}|\\N|NaN|nan|NAN|<NA>|(?i:[(<\[]?null[)>\]]?|n/a|undefined)"
# A note may be called NA. Patients who are all called so would be read as one.
_NOBODY = (
    rf"{_NOTHING}|NA|na|NaT|[-?.*_]+|\{{\}}|\[object Object\]|"
    r"(?i:none|nil|unknown|unk|missing|redacted|\(?blank\)?|true|false)"
)
_MISSING = {"note_id": f"^({_NOTHING})?$", "patient_id": rf"^$|(^|\|)({_NOBODY})$"}
# Past 15 digits, a number that went through a float is no longer itself.
_ROUNDED = r"^-?(\d([.,]\d+)?[eE]\+\d+|\d[.,]\d+[eE]\d+|[1-9]\d{15,}\.0+)$"
_FLOAT = r"^(0|[1-9]\d{0,14})\.0+$"


def given(values: pa.Array, field: str) -> pa.Array:
    """Without surrounding space, and null for each spelling of no id."""
    values = pc.utf8_trim_whitespace(values)
    return pc.if_else(pc.match_substring_regex(values, _MISSING[field]), None, values)


def is_rounded(values: pa.Array) -> pa.Array:
    return pc.match_substring_regex(values, _ROUNDED)


def whole(values: pa.Array) -> pa.Array:
    """pandas writes 7 as 7.0 on any day that its column has a gap."""
    return pc.replace_substring_regex(values, _FLOAT, r"\1")


def respelled(
    patients: pa.Array, notes: pa.Array, stored_ids: StoredIds | None
) -> tuple[pa.Array, pa.Array]:
    """7 for 7.0, unless the result already knows that patient or note as 7.0."""
    new_patients, new_notes = whole(patients), whole(notes)
    if stored_ids is None or (new_patients.equals(patients) and new_notes.equals(notes)):
        return new_patients, new_notes
    stored = stored_ids({*patients.drop_null().to_pylist(), *new_patients.drop_null().to_pylist()})

    def chosen(old: pa.Array, new: pa.Array, place: int) -> pa.Array:
        known = pa.array({pair[place] for pair in stored}, pa.string())
        return pc.if_else(pc.is_in(old, known), old, new)

    return chosen(patients, new_patients, 0), chosen(notes, new_notes, 1)


def earlier_spellings(patient_id: str) -> list[str]:
    """What a result may know this patient as: 7 as 7.0, and `system|7` by its value alone."""
    if patient_id.isdigit():
        return [f"{patient_id}.0"]
    return [patient_id.partition("|")[2]] if "|" in patient_id else []


def shape(name: str) -> str:
    """What the ids of one column tend to share: `n17` and `b2` are both `a9`."""
    name = name.strip().strip('"')
    if re.fullmatch(r"(?=.*\d)(?=.*[A-Za-z])[\w.-]{12,200}", name[:201]):
        return "random"
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", name))
