"""Fill the page's template."""

import base64
import hashlib
import math
from collections import Counter
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from clinsts.report.figures import VERDICTS
from clinsts.report.page.differences import differences
from clinsts.report.page.patient import when

VERDICT_NAMES = {
    "new": "New",
    "changed": "Changed",
    "paraphrase": "Paraphrased",
    "copied": "Copied",
    "header": "Header",
}
LEAD_NAMES = {
    "outdated": "Pasted back",
    "relative_time": "Stale time",
    "cloned_vitals": "Cloned vitals",
    "cloned_exam": "Cloned examination",
}
SENTENCE_TYPE_NAMES = {
    "MED": "Medication",
    "EDU": "Education",
    "ADM": "Admission and status",
    "REC": "Record and tests",
    "DIAG": "Finding or diagnosis",
    "CON": "Consent",
}
_MOST_TICKS = {"on-narrow": 3, "on-medium": 6, "on-wide": 10}
# In the order in which they build on each other.
_STYLES = ("colours.css", "frame.css", "figures.css", "patient.css", "print.css")
_SCRIPTS = (
    *("elements.js", "patients.js", "address.js", "notes.js", "timeline.js", "detail.js"),
    *("chart.js", "search.js", "moves.js", "main.js"),
)


def render(**content: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {"number": "{:,}".format, "percent": _percent, "when": when}
    environment.globals |= {
        "verdicts": VERDICTS,
        "names": VERDICT_NAMES,
        "lead_names": LEAD_NAMES,
        "type_names": SENTENCE_TYPE_NAMES,
        "differences": differences,
        "share": _share,
        "tick_widths": _tick_widths,
    }
    script = '"use strict";\n' + _joined("scripts", _SCRIPTS)
    # The page's policy lets this script run and no other.
    script_hash = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return environment.get_template("report.html").render(
        style=_joined("styles", _STYLES), script=script, script_hash=script_hash, **content
    )


def _joined(folder: str, names: tuple[str, ...]) -> str:
    return "\n".join((files(__package__) / folder / name).read_text("utf-8") for name in names)


def _share(counts: Counter[str], *verdicts: str) -> float:
    return sum(counts[verdict] for verdict in verdicts) / max(counts.total(), 1)


def _tick_widths(place: int, columns: int) -> str:
    """The widths of chart at which this column is labelled, with room on both sides."""
    steps = {width: math.ceil(columns / most) for width, most in _MOST_TICKS.items()}
    return " ".join(
        width
        for width, step in steps.items()
        if place % step == (step - 1) // 2 and place + (step - 1) // 2 < columns
    )


def _percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"
