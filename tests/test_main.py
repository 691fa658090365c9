"""What holds for every command."""

import os
import subprocess
import sys

import pytest

from clinsts.cli import compare
from clinsts.cli.main import main

PROGRAM = """
from clinsts.cli import compare, main
compare.run = lambda args: print(args.earlier * int(args.later))
raise SystemExit(main.main())
"""


@pytest.mark.parametrize(
    "arguments", [["--help"], ["compare", "a", "1"], ["compare", "a", "99999"]]
)
def test_a_command_ends_quietly_when_its_reader_has_gone(arguments):
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing, "wb") as output:
        done = subprocess.run(
            [sys.executable, "-c", PROGRAM, *arguments],
            stdout=output,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": ""},
            check=False,
        )
    assert (done.returncode, done.stderr) == (141, b"")


def test_any_other_broken_pipe_is_not_hushed(monkeypatch):
    def lose_connection(args):
        raise BrokenPipeError

    monkeypatch.setattr(compare, "run", lose_connection)
    with pytest.raises(BrokenPipeError):
        main(["compare", "a", "b"])
