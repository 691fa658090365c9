import csv
import json
import re
import shlex
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from clinsts.pipeline import scan
from clinsts.pipeline.executor.on_ray import OnRay
from clinsts.pipeline.store import open_result
from tests.pipeline.in_process import command

DOCS = Path(__file__).parents[2] / "docs"
COUGH, WALKS = "Productive cough with green sputum.", "Walks in the corridor without help."


def add_notes(folder, name, *notes):
    lines = (
        json.dumps(
            {"note_id": f"{patient}{day}", "patient_id": patient, "timestamp": f"2024-03-0{day}"}
            | {"text": text, "status": status, "department": "ICU"}
        )
        for patient, day, text, status in notes
    )
    (folder / name).write_text("\n".join(lines) + "\n")
    flags = ("--out", folder / "result", "--exact-only", "--keep-column", "department")
    assert command("dedup", folder / name, *flags) == 0


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    notes = [(patient, day, f"{COUGH}\n{WALKS}", "") for patient in "abc" for day in (1, 2, 3)]
    add_notes(tmp_path, "first.jsonl", *notes)
    return tmp_path


def texts(path):
    return {row["note_id"]: row["text"] for row in pq.read_table(path).to_pylist()}


def test_trimmed_notes_and_their_savings(folder, capsys):
    (folder / "ids.csv").write_text('\ufeffNote ID\r\n"a2"\r\na3\r\nzz\r\n\r\n')
    assert command("export", "result", "--to", "out/a.parquet", "--notes", "ids.csv") == 0
    assert texts("out/a.parquet") == {"a2": f"{COUGH}\n{WALKS}", "a3": "[repeats note a2]"}
    assert pq.read_table("out/a.parquet")["department"].to_pylist() == ["ICU"] * 2
    printed = capsys.readouterr().out
    assert "characters saved: 54 of 142" in printed and "filtered out: 1" in printed


def test_a_feed_keeps_a_downstream_copy_equal_to_a_full_export(folder, capsys):
    command("export", "result", "--to", "before.parquet")
    run = re.search(r"--changed-since (\S+)", capsys.readouterr().out)[1]
    add_notes(folder, "second.jsonl", ("a", 1, "", "entered-in-error"), ("b", 4, COUGH, ""))
    command("export", "result", "--to", "feed.parquet", "--changed-since", run)
    command("export", "result", "--to", "after.parquet")
    feed = texts("feed.parquet")
    assert sorted(feed) == ["a1", "a2", "a3", "b4"]
    assert texts("before.parquet") | feed == texts("after.parquet") | {"a1": ""}


@pytest.mark.parametrize("what", ["notes", "changes", "snippets", "omop", "review"])
def test_an_empty_export_still_has_its_columns(folder, what):
    assert (
        command("export", "result", "--to", "a.csv", "--what", what, "--since", "2030-01-01") == 0
    )
    (header,) = csv.reader(Path("a.csv").read_text("utf-8-sig").splitlines())
    assert "note_id" in header


def test_the_commands_in_the_docs_run(folder):
    pages = "".join((DOCS / page).read_text("utf-8") for page in ("export.md", "report.md"))
    lines = re.findall(r"^clinsts ((?:export|report|brief) result .*--to [^#\n]*)", pages, re.M)
    assert len(lines) > 8
    for arguments in map(shlex.split, lines):
        assert command(*arguments) == 0
        assert Path(arguments[arguments.index("--to") + 1]).stat().st_size


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("export result --to a.xlsx", "end it in .parquet"),
        ("export result --to result/a.csv", "inside the result"),
        ("export result --to a.csv --what snippets --drop", "--drop does not apply"),
        ("export result --to a.csv --threshold 9", "from 0 to 5"),
        ("export result --to a.csv --changed-since yesterday", "no run 'yesterday'"),
        ("export result --to a.csv --notes missing.txt", "cannot read missing.txt"),
        ("export result --to first.jsonl/a.csv", "cannot write"),
        ("report nowhere --to a.html", "no result at"),
        ("report result --to a.pdf", "end it in .html"),
    ],
)
def test_a_mistake_gets_one_line(folder, capsys, arguments, message):
    capsys.readouterr()
    assert command(*arguments.split()) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line


@pytest.mark.slow
def test_ray_writes_the_same_files(folder, ray_cluster, monkeypatch):
    def outputs():
        for what in ("notes", "changes", "omop", "review"):
            assert command("export", folder / "result", "--to", "a.csv", "--what", what) == 0
            yield Path("a.csv").read_bytes()
        assert command("report", folder / "result", "--to", "a.html", "--min-patients", 2) == 0
        yield Path("a.html").read_bytes()

    alone = list(outputs())
    monkeypatch.setattr(scan, "MOST_SNIPPETS_WITHOUT_RAY", 0)
    with scan.open_scan(open_result(folder / "result")) as opened:
        assert isinstance(opened.executor, OnRay)
    assert list(outputs()) == alone


def test_changes_since_a_day_are_against_the_whole_chart(folder, capsys):
    plan = "PLAN:\n- Daily weights\n"
    add_notes(folder, "b.jsonl", ("a", 4, f"{plan}- Apixaban 5 mg", ""), ("a", 5, plan, ""))
    command("export", "result", "--what", "changes", "--since", "2024-03-05", "--to", "a.parquet")
    assert texts("a.parquet") == {"a5": "Apixaban 5 mg"}
    assert "0 new, 0 changed, 1 dropped" in capsys.readouterr().out


def test_stripping_templates_warns(folder, capsys):
    add_notes(folder, "b.jsonl", ("d", 1, f"{COUGH}\nKeeps bees.", ""))
    command("export", "result", "--strip-templates", "--min-patients", 4, "--to", "a.parquet")
    assert (texts("a.parquet")["d1"], texts("a.parquet")["a1"]) == ("Keeps bees.", WALKS)
    assert "do not read a chart" in capsys.readouterr().out


def test_the_audit_counts_its_leads_and_lists_them_beside_it(folder):
    add_notes(folder, "b.jsonl", *(("a", day, "Foley placed today.", "") for day in (4, 5)))
    assert command("report", "result", "--to", "audit.csv", "--by", "department") == 0
    (group,), (lead,) = (
        csv.DictReader(Path(name).read_text("utf-8-sig").splitlines())
        for name in ("audit.csv", "audit-leads.csv")
    )
    assert (group["relative_time_leads"], group["outdated_snippets"]) == ("1", "0")
    assert (lead["department"], lead["note_id"]) == ("ICU", "a5")
    assert lead["reason"] == '"today", as in note a4, 1 day earlier'
    assert command("report", "result", "--to", "figures.csv", "--figures-only") == 0
    assert not Path("figures-leads.csv").exists()
