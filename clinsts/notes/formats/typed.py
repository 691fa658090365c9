"""Arrow columns of any type, as the strings that a text file would hold."""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.notes.batch import Batch
from clinsts.notes.columns import key, keys_for, wanted_keys
from clinsts.notes.options import ReadOptions


def to_batch(uri: str, rows: pa.Table, first: int, options: ReadOptions) -> Batch:
    size, wanted = rows.num_rows, wanted_keys(options)
    id_keys = {*keys_for("note_id", options), *keys_for("patient_id", options)}
    batch = Batch({}, [uri] * size, range(first, first + size), [None] * size)
    for name in rows.column_names:
        if key(name) in wanted:
            values = rows[name].combine_chunks()
            if pa.types.is_dictionary(values.type):
                kinds = values.dictionary  # Polars gives string views, which have no `take`
                is_view = pa.types.is_string_view(kinds.type)
                values = (kinds.cast(pa.string()) if is_view else kinds).take(values.indices)
            if pa.types.is_floating(values.type):
                values = _from_floats(values, is_id=key(name) in id_keys)
            batch.columns[key(name)] = _as_strings(uri, name, values, batch.problems)
    return batch


def _from_floats(values: pa.Array, is_id: bool) -> pa.Array:
    """pandas turns whole-number ids into floats when one is missing. A long one loses digits."""
    exact = 2.0 ** ((24 if values.type.bit_width < 64 else 53) if is_id else 63)

    def spelled(value: float) -> str:
        if abs(value) >= exact:
            return f"{value:E}"
        return str(int(value) if value.is_integer() else value)

    finite = pc.if_else(pc.is_finite(values), values, None).to_pylist()
    return pa.array([None if value is None else spelled(value) for value in finite], pa.string())


def _as_strings(uri: str, name: str, values: pa.Array, problems: list[str | None]) -> pa.Array:
    with suppress(pa.ArrowException):
        texts = values.cast(pa.string())
        texts.validate(full=True)
        return texts
    try:
        cells = values.cast(pa.large_binary()).to_pylist()
    except pa.ArrowException:
        raise ClinstsError(
            f"column {name!r} of {uri} holds {values.type}: export it as UTF-8 text"
        ) from None
    for row, cell in enumerate(cells):
        try:
            cells[row] = cell if cell is None else cell.decode()
        except UnicodeDecodeError:
            cells[row], problems[row] = None, "it holds bytes that are not UTF-8"
    return pa.array(cells, pa.string())
