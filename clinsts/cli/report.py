"""`clinsts report`."""

import argparse

from clinsts.cli.export import positive
from clinsts.errors import ClinstsError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("result", metavar="RESULT", help="the --out of `clinsts dedup`")
    add("--to", required=True, metavar="FILE", help="a .html report, or a .csv of the audit alone")
    add("--by", default="author", metavar="COLUMN", help="audit by this column (default: author)")
    add("--min-patients", type=positive, metavar="K", help="who share a template (default: 5)")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--patient", action="append", metavar="ID", help="show this patient (may be repeated)")
    add("--sample-patients", type=positive, metavar="N", help="show this many (default: 10)")
    add("--figures-only", action="store_true", help="no note text, ids, days or small groups")


def run(args: argparse.Namespace) -> None:
    from clinsts.export.writers import check_outside
    from clinsts.pipeline.scan import open_scan
    from clinsts.pipeline.store import open_result
    from clinsts.report.audit import write_leads
    from clinsts.report.report import ReportOptions, write_audit, write_page

    is_audit = args.to.lower().endswith(".csv")
    if not is_audit and not args.to.lower().endswith((".html", ".htm")):
        raise ClinstsError(f"cannot tell the format of {args.to}: end it in .html or .csv")
    if is_audit and (args.patient or args.sample_patients):
        raise ClinstsError("the audit covers every patient: choose patients for a .html report")
    check_outside(args.to, args.result)
    options = ReportOptions(
        by=args.by,
        patients=tuple(args.patient or ()),
        sample_patients=args.sample_patients or ReportOptions.sample_patients,
        min_patients=args.min_patients or ReportOptions.min_patients,
        figures_only=args.figures_only,
    )
    with open_scan(open_result(args.result)) as scan:
        if is_audit:
            files = write_audit(scan, args.to, options)
            files += [] if args.figures_only else [write_leads(scan, args.to, args.by)]
            print(f"Wrote {' and '.join(files)}")
        else:
            write_page(scan, args.to, options)
            print(f"Wrote the report to {args.to}")
