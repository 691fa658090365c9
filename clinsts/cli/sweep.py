"""`clinsts sweep`: choose training settings by cross-validation, and refit the best."""

import argparse

from clinsts.cli.train import add_arguments, showing_progress

__all__ = ["add_arguments", "run"]


def run(args: argparse.Namespace) -> None:
    from clinsts.training.api import sweep
    from clinsts.training.evaluation_cautions import advice

    with showing_progress():
        bundle = sweep(args.config, args.out)
    print(f"Wrote {bundle}, with leaderboard.csv and leaderboard.png. {advice(bundle)}")
