"""clinsts models fetch: gather all that a machine with no network needs."""

import argparse
import shlex
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    fetch = actions.add_parser("fetch", help="download and convert the models", allow_abbrev=False)
    fetch.add_argument(
        "--to", required=True, type=Path, metavar="FOLDER", help="new, or one to add to"
    )
    fetch.add_argument("--model", metavar="BUNDLE", help="also what runs with this --model need")


def run(args: argparse.Namespace) -> None:
    from clinsts.scoring.fetch import fetch_models

    size = fetch_models(args.to, args.model)
    folder = args.to.absolute()
    print(
        f"Wrote {size / 1e6:,.0f} MB to {args.to}. Copy it to the other machine, and there, with "
        "its path:\n"
        f"  export XDG_CACHE_HOME={shlex.quote(str(folder))} "
        f"HF_HOME={shlex.quote(str(folder / 'huggingface'))} HF_HUB_OFFLINE=1"
    )
