"""`decide` as a step of the user's own Ray or Spark pipeline."""

import re
import shutil
import sys
import traceback
from pathlib import Path

import pyarrow as pa
import pytest

import clinsts
from tests.pipeline.archives import decisions, note, ward
from tests.pipeline.in_process import dedup
from tests.pipeline.memory.tangle import TANGLE

pytestmark = pytest.mark.slow

PAGE = Path(__file__).parents[3] / "docs" / "python.md"


def in_any_order(rows):
    return sorted(rows, key=lambda row: (row["note_id"], row["start"]))


def dataset(rows):
    """In blocks of three rows, so that a note's versions and a patient's notes are apart."""
    import ray.data

    table = pa.Table.from_pylist(rows)
    notes = ray.data.from_arrow([table[at : at + 3] for at in range(0, len(rows), 3)])
    notes.context.default_hash_shuffle_parallelism = 2  # of 200, nearly all would be empty
    return notes


@pytest.mark.usefixtures("ray_cluster")
def test_a_dataset_gives_the_same_rows(result):
    notes = TANGLE + ward(3)
    expected = clinsts.decide(notes, exact_only=True).to_pylist()
    snippets = clinsts.decide(dataset(notes), exact_only=True)
    batches = snippets.iter_batches(batch_format="pyarrow")
    assert in_any_order(row for rows in batches for row in rows.to_pylist()) == in_any_order(
        expected
    )
    dedup(dataset(notes), result, exact_only=True)
    assert decisions(result) == expected


@pytest.mark.usefixtures("ray_cluster")
def test_a_dataset_is_lazy_and_a_bad_row_stops_it_without_being_quoted():
    snippets = clinsts.decide(dataset([note("a"), note("b", None)]), exact_only=True)
    with pytest.raises(Exception, match=r"no patient \(note 'b'\)") as error:
        snippets.materialize()
    assert "Metoprolol" not in "".join(traceback.format_exception(error.value))
    with pytest.raises(clinsts.ClinstsError, match="join them first"):
        clinsts.decide(dataset([note("a")]), line_column="line")


@pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")
def test_the_spark_recipe_gives_the_same_rows(monkeypatch):
    sql = pytest.importorskip("pyspark.sql")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    builder = sql.SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    programs = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.S)
    (recipe,) = (program for program in programs if "applyInArrow" in program)
    with builder.config("spark.sql.shuffle.partitions", "1").getOrCreate() as spark:
        names = {"clinsts": clinsts, "notes": spark.createDataFrame(ward(2))}
        exec(recipe, names)
        patients, schema = names["notes"].groupBy("patient_id"), names["schema"]
        by_pandas = patients.applyInPandas(lambda rows: clinsts.decide(rows).to_pandas(), schema)
        found = [frame.toArrow().to_pylist() for frame in (names["snippets"], by_pandas)]
    assert list(map(in_any_order, found)) == [in_any_order(clinsts.decide(ward(2)).to_pylist())] * 2
