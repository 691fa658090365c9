"""One large file is shared among tasks."""

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq
import pytest

from clinsts import ClinstsError
from clinsts.notes.parts import WHOLE
from clinsts.pipeline.ingest.delivery import Reader
from tests.pipeline.archives import note, save, stored, ward
from tests.pipeline.in_process import dedup

# Only the last row tells that the days come first.
DAYS = {"2024-03-01T09:00:00": "01/03/2024", "2024-03-02T09:00:00": "02/03/2024"}
ROWS = [row | {"timestamp": DAYS[row["timestamp"]]} for row in ward(10)]
ROWS += [note("bad", timestamp="soon"), note("last", timestamp="13/03/2024")]


def with_escapes(path):
    pa.csv.write_csv(pa.Table.from_pylist(ROWS), path)
    path.write_text(path.read_text().replace("50 mg", '50\\" mg'))


SAVERS = {
    "a.parquet": lambda path: pq.write_table(pa.Table.from_pylist(ROWS), path, row_group_size=5),
    "a.csv": lambda path: pa.csv.write_csv(pa.Table.from_pylist(ROWS), path),
    "a.jsonl": lambda path: save(path, ROWS),
    "escapes.csv": with_escapes,
}


@pytest.fixture
def cut_small(monkeypatch):
    """Once it is called, it gives the part that each task reads."""
    monkeypatch.setattr("clinsts.notes.batch.BATCH_ROWS", 4)
    parts, read = [], Reader.read

    def begin():
        monkeypatch.setattr("clinsts.notes.cutting.PART_BYTES", 500)
        monkeypatch.setattr(Reader, "read", lambda s, r: parts.append(r.source.part) or read(s, r))
        return parts

    return begin


@pytest.mark.parametrize("name", SAVERS)
def test_its_parts_give_the_result_of_one_task(tmp_path, result, cut_small, name, caplog):
    SAVERS[name](file := tmp_path / name)
    dedup(file, tmp_path / "whole", exact_only=True)
    parts = cut_small()
    assert dedup(file, result, exact_only=True).notes_read == 21
    is_read_again = name == "escapes.csv"
    assert len(parts) > 3 and (parts[-1] == WHOLE) == is_read_again
    assert ("reads a large file whole" in caplog.text) == is_read_again
    for table, *columns in (
        ("notes", "content_hash", "source_row", "file_hash"),
        ("rejects", "source_row", "note_id", "reason"),
        ("files", "file_hash", "notes", "rejects"),
    ):
        assert stored(result, table, *columns) == stored(tmp_path / "whole", table, *columns)
    assert dedup(file, result, exact_only=True).files_known == 1


def test_one_that_stops_short_is_not_read_twice(tmp_path, result, cut_small):
    SAVERS["a.csv"](file := tmp_path / "a.csv")
    file.write_bytes(file.read_bytes()[:-20])
    parts = cut_small()
    with pytest.raises(ClinstsError, match="ends inside the quotes of row 23"):
        dedup(file, result, exact_only=True, date_order="dmy")
    assert parts.count(WHOLE) == 1
