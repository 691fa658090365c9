"""The flags that dedup, nightly and rescore share, and the job that they describe."""

import argparse
from typing import TYPE_CHECKING

from clinsts.cli.read_flags import add_read_flags, read_options

if TYPE_CHECKING:
    from clinsts.pipeline.request import Job


def add_setting_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("settings", "These decide verdicts, so a result keeps them.")
    group.add_argument(
        "--exact-only", action="store_true", help="find copies only: fast, and needs no model"
    )
    group.add_argument("--model", metavar="BUNDLE", help="a bundle, model folder or hub name")
    group.add_argument(
        "--threshold", type=float, help="the similarity, from 0 to 5, that a paraphrase must reach"
    )
    group.add_argument(
        "--mesh",
        metavar="PATH|eutils",
        help="an index from `clinsts mesh build`; or eutils, which sends short phrases to NCBI",
    )
    group.add_argument(
        "--site", metavar="FILE", help="your own shorthand, headers and sections to keep, as YAML"
    )
    group = parser.add_argument_group("resources")
    group.add_argument(
        "--device",
        choices=("auto", "cpu", "cuda"),
        default="auto",
        help="for the judge; cuda also waits for a cluster to add a GPU (default: auto)",
    )
    group.add_argument("--workers", type=int, metavar="N", help="default: one for each CPU")


def add_job_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out", required=True, metavar="RESULT", help="a folder or s3:// URI, new or a result"
    )
    parser.add_argument(
        "--max-reject-rate",
        type=float,
        metavar="SHARE",
        help="fail if more rows than this are rejected (default: 0.1, once past 20 rows)",
    )
    add_setting_flags(parser)
    add_read_flags(parser)


def job_of(args: argparse.Namespace, inputs: list[str], sample: int | None = None) -> "Job":
    from clinsts.pipeline.request import Job
    from clinsts.pipeline.settings import Settings
    from clinsts.pipeline.store.folder import Folder

    return Job(
        args.command,
        Folder.at(args.out),
        Settings(args.exact_only, args.scope, args.threshold, args.model, args.mesh, args.site),
        tuple(inputs),
        read_options(args),
        args.device,
        args.workers,
        sample,
        args.max_reject_rate,
    )
