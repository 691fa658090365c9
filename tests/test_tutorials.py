"""Each tutorial runs as written, and prints or writes what it shows."""

import csv
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tests.pipeline.in_process import command

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[1]


@pytest.fixture
def follow(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)

    def follow(name, with_spark=False):
        page, names = (ROOT / "docs" / "tutorials" / name).read_text("utf-8"), {}
        printed = ""
        for kind, block in re.findall(r"```(\w+)\n(.*?)```", page, re.S):
            if kind == "sh":
                assert command(*shlex.split(block)[1:]) == 0
            elif kind == "text":
                assert [line for line in block.splitlines() if line not in printed] == [], printed
            elif with_spark or "pyspark" not in block:
                exec(block, names)
            printed = capsys.readouterr().out
        return page, names

    return follow


def test_the_data_engineer_gets_a_prompt_for_each_patient(follow):
    assert sorted(follow("summariser.md")[1]["prompts"]) == ["007", "012"]


@pytest.mark.skipif(not shutil.which("java"), reason="Spark needs Java")
def test_the_data_engineer_gets_the_same_from_spark(follow, monkeypatch):
    sql = pytest.importorskip("pyspark.sql")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    builder = sql.SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false")
    with builder.config("spark.sql.shuffle.partitions", "1").getOrCreate():
        assert "briefs" in follow("summariser.md", with_spark=True)[1]


def test_the_researcher_gets_a_corpus(follow):
    names = follow("notebook.md")[1]
    assert names["repeated"]["a1"] == 0 < names["repeated"]["a2"]
    assert Path("corpus.parquet").exists()


def test_the_auditor_finds_the_rows_that_the_page_shows(follow):
    page = follow("audit.md")[0]
    leads, dropped = (
        [[cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines()]
        for table in re.findall(r"(?:^\|.*\n)+", page, re.M)
    )
    for name, (columns, _, *shown) in (("audit-leads.csv", leads), ("changes.csv", dropped)):
        rows = csv.DictReader(Path(name).read_text("utf-8-sig").splitlines())
        news = (row for row in rows if row["kind"] not in ("new", "changed"))
        assert [[row[column] for column in columns] for row in news] == shown
    assert "Apixaban" not in Path("figures.html").read_text("utf-8")
