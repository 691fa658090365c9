"""`clinsts brief`."""

import argparse
import sys

from clinsts.cli.export import positive


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("result", metavar="RESULT", help="the --out of `clinsts dedup`")
    add("--patient", required=True, metavar="ID")
    add("--since", metavar="DATE", help="only the news from this day (UTC) or ISO time on")
    add("--max-tokens", type=positive, metavar="N", help="cut the least important lines to fit")
    add(
        "--tokenizer",
        metavar="NAME",
        help="count with this Hugging Face tokenizer or tokenizer.json (default: words and marks)",
    )
    add("--to", metavar="FILE", help="write here, and not to the screen")


def run(args: argparse.Namespace) -> None:
    from clinsts.export.api import brief
    from clinsts.export.writers import check_outside, new_file

    if args.to:
        check_outside(args.to, args.result)
    options = {name: getattr(args, name) for name in ("since", "max_tokens", "tokenizer")}
    text = brief(args.result, args.patient, **options)
    if args.to:
        with new_file(args.to) as stream:
            stream.write(text.encode())
    else:
        sys.stdout.buffer.write(text.encode())
