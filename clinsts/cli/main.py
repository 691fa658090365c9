"""Parse the command line and run one command.

Each command is a module with `add_arguments(parser)` and `run(args) -> int | None`. It imports
anything heavy inside `run`.
"""

import argparse
import os
import select
import sys
from collections.abc import Sequence
from importlib import import_module

from clinsts.errors import ClinstsError
from clinsts.version import __version__

COMMANDS = {
    "dedup": "find the redundant snippets in notes, or add notes to a result",
    "nightly": "dedup the files of an inbox that a result has not seen",
    "rescore": "decide a stored result again, with new settings or a new engine",
    "erase": "remove a patient from a result",
    "export": "write trimmed notes, changes, snippets, templates, OMOP rows or a review sample",
    "brief": "write one patient as plain text, for a person or a language model",
    "report": "write an HTML report of a result",
    "compare": "give the verdict, score and reasons for one pair of sentences",
    "score": "score a file of sentence pairs from 0 to 5",
    "evaluate": "measure a model against labelled pairs",
    "train": "fine-tune a model bundle",
    "sweep": "search training settings by cross-validation",
    "types": "fit the sentence-type classifier to labelled sentences",
    "models": "fetch the models into a folder, for a machine with no network",
    "mesh": "build a MeSH index from NLM's XML",
}


def build_parser(command: str | None) -> argparse.ArgumentParser:
    """List every command, but import only the one that is asked for."""
    parser = argparse.ArgumentParser(
        prog="clinsts",
        description="Find redundant snippets in clinical notes without hiding a clinical change.",
    )
    parser.add_argument("--version", action="version", version=f"clinsts {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        subparser = commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)
        if name == command:
            module = import_module(f"clinsts.cli.{name}")
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        try:
            return _run(arguments)
        finally:
            print(end="", flush=True)
    except BrokenPipeError:
        if not (unread := _unread_outputs()):
            raise
        for descriptor in unread:  # or Python would complain when it flushes them at exit
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
        return 141  # as a shell gives for a program that `head` has stopped


def _run(arguments: list[str]) -> int:
    args = build_parser(arguments[0] if arguments else None).parse_args(arguments)
    try:
        return int(args.run(args) or 0)
    except ClinstsError as error:
        print(f"clinsts: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("clinsts: interrupted", file=sys.stderr)
        return 130


def _unread_outputs() -> list[int]:
    """Those whose reader has gone. Any other broken pipe, such as a connection's, is a fault."""
    outputs = select.poll()
    for descriptor in (1, 2):
        outputs.register(descriptor, select.POLLERR | select.POLLHUP)
    return [descriptor for descriptor, _ in outputs.poll(0)]
