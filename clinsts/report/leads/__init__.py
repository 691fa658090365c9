"""Lines that an auditor should open: each is earlier text that should not have been repeated."""

from collections.abc import Callable, Iterable, Sequence

import pyarrow as pa

from clinsts.export.pieces import Note, link_charts
from clinsts.report.leads.cloned import cloned_examinations, cloned_vitals
from clinsts.report.leads.lead import LEADS, Lead
from clinsts.report.leads.outdated import pasted_back
from clinsts.report.leads.relative_time import stale_times

KINDS: dict[str, Callable[[Sequence[Note]], Iterable[Lead]]] = {
    "outdated": pasted_back,
    "relative_time": stale_times,
    "cloned_vitals": cloned_vitals,
    "cloned_exam": cloned_examinations,
}


def find_leads(notes: pa.Table, snippets: pa.Table, kinds: Iterable[str] = KINDS) -> pa.Table:
    """From the tables of whole patients, in the order of their charts."""
    rows = []
    for chart in link_charts(notes, snippets):
        found = [(kind, lead) for kind in kinds for lead in KINDS[kind](chart)]
        found.sort(key=lambda pair: (pair[1].piece.note.place, pair[1].piece.start))
        rows += [lead.row() | {"kind": kind} for kind, lead in found]
    return pa.Table.from_pylist(rows, LEADS)
