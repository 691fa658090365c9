"""Run a job, with progress on standard error and a summary on standard output."""

import logging
import sys
from collections.abc import Iterator
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clinsts.pipeline.request import Job
    from clinsts.pipeline.summary import Summary


def run_and_report(job: "Job") -> int:
    from clinsts.pipeline.executor.progress import logger
    from clinsts.pipeline.launch import launch

    handler = logging.StreamHandler()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        summary = launch(job)
    finally:
        logger.removeHandler(handler)
    print("\n".join(summary_lines(summary, job.result.uri)))
    for message in summary.files_failed:
        print(f"clinsts: left out: {message}", file=sys.stderr)
    return 1 if summary.files_failed else 0


def summary_lines(summary: "Summary", result: str) -> Iterator[str]:
    if summary.command != "rescore":
        known = f" ({summary.files_known:,} seen before)" if summary.files_known else ""
        yield (
            f"Read {_count(summary.notes_read, 'note')} from {_count(summary.files_read, 'file')}"
            f"{known}: {summary.notes_stored:,} new or amended."
        )
    yield f"Decided {_count(summary.notes_decided, 'note')} in {summary.seconds:.1f} s."
    if any(summary.snippets.values()):
        yield from ("", *_verdict_table(summary), "")
        stages = ", ".join(f"{name} {s:.1f}" for name, s in summary.stage_seconds.items())
        yield f"Seconds by stage, summed over workers: {stages}."
    yield from _notices(summary, result)
    notes, snippets = (
        _count(summary.result_notes, "note"),
        _count(summary.result_snippets, "snippet"),
    )
    yield f"{result} holds {notes} and {snippets} (run {summary.run_id})."


def _verdict_table(summary: "Summary") -> Iterator[str]:
    total = sum(summary.characters.values())
    yield f"{'verdict':<12}{'snippets':>12}{'share of text':>15}"
    for verdict, count in summary.snippets.items():
        yield f"{verdict:<12}{count:>12,}{summary.characters[verdict] / total:>15.1%}"
    redundant = summary.characters["copied"] + summary.characters["paraphrase"]
    yield f"{redundant / total:.1%} of this text is redundant."


def _notices(summary: "Summary", result: str) -> Iterator[str]:
    if summary.notes_blank:
        yield f"No text in {_count(summary.notes_blank, 'note')}."
    if summary.notes_erased:
        yield f"Left out {_count(summary.notes_erased, 'note')} of erased patients."
    if summary.rejects:
        yield f"Rejected {_count(summary.rejects, 'row')}, listed in {result}/rejects:"
        reasons = list(summary.reject_reasons.items())[:5]
        yield from (f"  {count:,}: {reason}" for reason, count in reasons)
    if summary.passed_over:
        yield "Passed over:"
        yield from (f"  {count:,}: {kind}" for kind, count in summary.passed_over.items())
    yield from (f"Waits for the next run: {message}" for message in summary.files_waiting)
    if summary.mesh_degraded:
        yield "E-utilities was unavailable, so some phrases had only the local MeSH index."
    if older := summary.result_snippets_from_older_engine:
        yield f"An older engine decided {_count(older, 'snippet')}: `clinsts rescore` renews them."


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
