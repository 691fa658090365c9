"""What `clinsts models fetch` writes is enough for a machine with no network."""

import os
import shutil
import subprocess
import sys

import pytest

import clinsts
from clinsts.cache import used_folders
from clinsts.cli.main import main
from clinsts.scoring.fetch import fetch_models
from clinsts.scoring.hub import model_folder
from tests.pipeline.archives import decisions, note, save

NOTES = [
    note("a", day=1, text="She lives alone in a walk-up apartment."),
    note("b", day=2, text="Lives by herself in an apartment with no elevator."),
]
CUT_OFF = """
import sys
from clinsts.cli.main import main

def refuse(event, details):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit("asked for the network")

sys.addaudithook(refuse)
sys.exit(main(sys.argv[1:]) or "torch" in sys.modules and "converted the model again")
"""


@pytest.fixture(autouse=True)
def nothing_used_yet():
    used_folders.clear()


def dedup_cut_off(tmp_path, folder):
    """With the variables of docs/site.md, an empty home, and no way to open a connection."""
    variables = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    variables |= {"HOME": str(tmp_path / "home"), "XDG_CACHE_HOME": str(folder)}
    variables |= {"HF_HOME": str(folder / "huggingface"), "HF_HUB_OFFLINE": "1"}
    run = (
        "dedup",
        save(tmp_path / "a.jsonl", NOTES),
        "--out",
        tmp_path / "result",
        "--device",
        "cpu",
    )
    command = [sys.executable, "-c", CUT_OFF, *run]
    return subprocess.run(command, env=variables, capture_output=True, text=True)


def test_the_folder_can_be_moved_and_needs_no_network_or_conversion(tmp_path):
    fetch = [sys.executable, "-m", "clinsts", "models", "fetch", "--to", tmp_path / "models"]
    assert "HF_HUB_OFFLINE=1" in subprocess.check_output(fetch, text=True)
    folder = (tmp_path / "models").rename(tmp_path / "moved")
    assert not any(path.is_symlink() for path in folder.rglob("*"))
    done = dedup_cut_off(tmp_path, folder)
    shutil.rmtree(folder)
    assert done.returncode == 0, done.stderr
    assert decisions(tmp_path / "result") == clinsts.decide(NOTES, device="cpu").to_pylist()


def test_without_the_folder_the_error_names_the_command(tmp_path):
    done = dedup_cut_off(tmp_path, tmp_path / "empty")
    assert done.returncode == 1 and "clinsts models fetch" in done.stderr


def test_a_hub_model_is_found_again_by_its_name(tmp_path, monkeypatch):
    repository = tmp_path / "hub" / "models--site--scorer"
    files = {"refs/main": "a" * 40, "refs/old": "b" * 40}
    names = "config.json", "tokenizer.json", "model.safetensors", "pytorch_model.bin"
    for name, text in (files | {f"snapshots/{'a' * 40}/{name}": name for name in names}).items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text)
    monkeypatch.setattr("clinsts.scoring.fetch.prepare_models", lambda m, _: m and model_folder(m))
    for cache in (repository.parent, tmp_path / "models/huggingface/hub"):
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(cache))
        fetch_models(tmp_path / "models", "site/scorer")
    folder = model_folder("site/scorer")
    assert folder.is_relative_to(cache)
    assert {path.name for path in folder.iterdir()} == set(names[:3])


def test_a_target_that_cannot_be_written_is_a_clear_error(tmp_path, capsys):
    (tmp_path / "file").touch()
    assert main(["models", "fetch", "--to", str(tmp_path / "file")]) == 1
    assert "Give --to a folder" in capsys.readouterr().err
