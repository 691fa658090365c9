"""`clinsts erase`: remove patients from a result."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("result", metavar="RESULT")
    parser.add_argument(
        "--patient",
        action="append",
        required=True,
        metavar="ID",
        help="the patient_id to erase, and to keep out of later runs (may be repeated)",
    )


def run(args: argparse.Namespace) -> None:
    from clinsts.pipeline.store.folder import Folder
    from clinsts.pipeline.update.erase import erase

    folder = Folder.at(args.result)
    summary = erase(folder, args.patient)
    notes = f"{summary.notes_erased:,} note{'' if summary.notes_erased == 1 else 's'}"
    print(
        f"Erased {notes} from {folder.uri}, with snippets and old "
        "versions. Later runs will keep these patients out."
    )
