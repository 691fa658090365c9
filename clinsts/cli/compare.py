"""`clinsts compare`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("earlier", help="the text that was written first")
    parser.add_argument("later", help="the text that may repeat it")
    parser.add_argument(
        "--model", metavar="BUNDLE", help="a trained bundle, in place of the default"
    )
    parser.add_argument(
        "--threshold", type=float, help="the score, 0 to 5, that a paraphrase needs"
    )
    parser.add_argument("--site", metavar="FILE", help="your own shorthand and headers, as YAML")
    parser.add_argument(
        "--draw", metavar="FILE", help="also draw both concept graphs, to a .png, .svg or .pdf"
    )


def run(args: argparse.Namespace) -> None:
    from clinsts.redundancy.compare import compare

    result = compare(args.earlier, args.later, args.model, args.threshold, args.site)
    print(f"verdict  {result.verdict} ({'safe to hide' if result.redundant else 'kept'})")
    print(f"score    {result.score:.2f} of 5")
    if result.confidence is not None:
        print(f"sure     {result.confidence:.0%}")
    for reason in result.reasons:
        print(f"reason   {reason}")
    if args.draw:
        from clinsts.ontology.graphs.draw import draw_pair

        draw_pair(args.earlier, args.later, args.draw)
