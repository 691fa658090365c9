"""An item as an Arrow block of one row, so that Ray can never part a patient's notes.

Each table in the item is a column, a list of structs, which the next operator maps from the object
store without a copy. What is left, such as file names and counts, is pickled in `rest`.
"""

import io
import pickle
from typing import Any

import pyarrow as pa


def pack(index: int, item: Any) -> pa.Table:
    rest = io.BytesIO()
    lifter = _Lifter(rest)
    lifter.dump(item)
    cells = {"index": [index], "rest": pa.array([rest.getvalue()], pa.large_binary())}
    return pa.table(cells | lifter.columns)


def unpack(block: pa.Table) -> tuple[int, Any]:
    return block["index"][0].as_py(), _Restorer(block).load()


class _Lifter(pickle.Pickler):
    def __init__(self, rest: io.BytesIO) -> None:
        super().__init__(rest, pickle.HIGHEST_PROTOCOL)
        self.columns: dict[str, pa.Array] = {}

    def persistent_id(self, value: Any) -> tuple[str, pa.Schema] | None:
        if not isinstance(value, pa.Table) or not value.num_rows or not value.num_columns:
            return None
        name = f"table {len(self.columns)}"
        self.columns[name] = _nested(value)
        return name, value.schema


class _Restorer(pickle.Unpickler):
    def __init__(self, block: pa.Table) -> None:
        super().__init__(io.BytesIO(block["rest"][0].as_py()))
        self._block = block

    def persistent_load(self, key: tuple[str, pa.Schema]) -> pa.Table:
        return pa.Table.from_arrays(self._block[key[0]][0].values.flatten(), schema=key[1])


def _nested(table: pa.Table) -> pa.Array:
    columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    rows = pa.StructArray.from_arrays(columns, table.column_names)
    return pa.LargeListArray.from_arrays([0, table.num_rows], rows)
