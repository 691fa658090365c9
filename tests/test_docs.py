"""The manual's links lead somewhere, its commands parse, and its quick ones run."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.pipeline.in_process import command

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def commands(page):
    lines = re.findall(r"^clinsts (.*)", page.read_text("utf-8"), re.M)
    return [shlex.split(line, comments=True) for line in lines]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_and_named_files_exist(page):
    text = page.read_text("utf-8")
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), anchor
    for path in re.findall(r"\b(?:benchmarks|configs|examples|jobs|scripts)/[\w-]+\.\w+", text):
        assert (ROOT / path).exists(), path


def test_the_readme_runs_as_written(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    found = commands(ROOT / "README.md")
    assert {arguments[0] for arguments in found} == {"dedup", "report", "export", "compare"}
    for arguments in found:
        assert command(*arguments) == 0
    assert "dose: 25 mg -> 50 mg" in capsys.readouterr().out
    for program in re.findall(r"```python\n(.*?)```", (ROOT / "README.md").read_text(), re.S):
        exec(program, {})


@pytest.mark.parametrize("page", ["evaluate.md", "mesh.md", "site.md", "verdicts.md"])
def test_commands_on_the_shipped_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    found = commands(ROOT / "docs" / page)
    quick = [c for c in found if c[0] == "compare" or c[1].startswith("examples/")]
    assert quick
    for arguments in quick:
        assert command(*arguments) == 0
