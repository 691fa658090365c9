import re
import shutil
import subprocess
import sys
import tempfile
from ipaddress import ip_address
from pathlib import Path

import pytest

from clinsts.scoring.load import prepare_models
from tests.pipeline.archives import note, save

pytestmark = pytest.mark.slow

WORD = "pheochromocytoma"


@pytest.fixture(scope="module")
def watched_run(tmp_path_factory):
    """A default run on a Ray of its own, with one CPU: what it logged, and whom it addressed."""
    prepare_models()
    folder = tmp_path_factory.mktemp("watched")
    notes = [
        note("a", text=f"The {WORD} was removed without any complication."),
        note("b", day=2, text=f"Her {WORD} was removed, with no complications."),
        note("c", timestamp="soon", text=WORD),
    ]
    command = [sys.executable, "-m", "clinsts", "dedup", save(folder / "notes.jsonl", notes)]
    command += ["--out", folder / "result", "--workers", "2"]
    if shutil.which("strace"):
        calls = "trace=connect,sendto,sendmsg,sendmmsg"
        command = ["strace", "-f", "--seccomp-bpf", "-e", calls, "-o", folder / "trace", *command]
    # Short, because Ray puts sockets in it.
    with tempfile.TemporaryDirectory() as logs, pytest.MonkeyPatch.context() as patch:
        patch.setenv("RAY_TMPDIR", logs)
        patch.setenv("RAY_OVERRIDE_RESOURCES", '{"CPU": 1}')
        done = subprocess.run(command, capture_output=True, timeout=300, check=True)
        files = [path for path in Path(logs).rglob("*") if path.is_file()]
        yield done, [*files, folder / "result" / "summary.json"], folder / "trace"


def test_no_note_text_reaches_a_log(watched_run):
    done, logs, _ = watched_run
    assert b"Decided 2 notes" in done.stdout and len(logs) > 10
    assert WORD.encode() not in b"".join([done.stdout, *(log.read_bytes() for log in logs)])


def test_ray_says_nothing(watched_run):
    assert watched_run[0].stderr == b""


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_local_run_connects_to_nothing_but_loopback(watched_run):
    found = re.findall(r'(?:inet_addr\(|AF_INET6, )"([^"]+)"', watched_run[2].read_text())
    addresses = {ip_address(address.removeprefix("::ffff:")) for address in found}
    assert addresses and all(address.is_loopback for address in addresses)
