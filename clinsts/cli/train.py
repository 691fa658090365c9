"""`clinsts train`: fit a model bundle as a config file says."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import contextmanager


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("config", help="a YAML file, such as those in configs/")
    parser.add_argument("--out", metavar="BUNDLE", help="replaces the config's `output`")


@contextmanager
def showing_progress() -> Iterator[None]:
    log, handler = logging.getLogger("clinsts.training"), logging.StreamHandler()
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)


def run(args: argparse.Namespace) -> None:
    from clinsts.training.api import train
    from clinsts.training.evaluation_cautions import advice

    with showing_progress():
        bundle = train(args.config, args.out)
    print(f"Wrote {bundle}. {advice(bundle)}")
