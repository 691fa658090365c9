"""`clinsts rescore`: decide a stored result again."""

import argparse
from dataclasses import replace

from clinsts.cli.run_flags import add_setting_flags
from clinsts.cli.run_output import run_and_report
from clinsts.notes.options import SCOPES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result", metavar="RESULT")
    parser.add_argument(
        "--reset",
        action="store_true",
        help="start from the default settings; otherwise a setting not given stays as it is",
    )
    parser.add_argument("--scope", choices=SCOPES, help="where to look for repeats")
    add_setting_flags(parser)


def run(args: argparse.Namespace) -> int:
    from clinsts.pipeline.request import Job
    from clinsts.pipeline.settings import Settings
    from clinsts.pipeline.store import open_result

    stored = open_result(args.result)
    settings = Settings() if args.reset else Settings.from_stored(stored.settings)
    given = {name: getattr(args, name) for name in ("scope", "threshold", "model", "mesh", "site")}
    changes = {name: value for name, value in given.items() if value is not None}
    if args.exact_only:
        changes = {"exact_only": True, "threshold": None, "model": None} | changes
    elif changes.keys() & {"threshold", "model"}:
        changes["exact_only"] = False
    settings = replace(settings, **changes)
    return run_and_report(
        Job("rescore", stored.folder, settings, device=args.device, workers=args.workers)
    )
