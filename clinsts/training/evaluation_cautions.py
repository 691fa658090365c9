"""Say when a bundle, or a figure about it, is not to be trusted."""

import json
from collections.abc import Iterator
from pathlib import Path

from clinsts.scoring.bundle import file_digest, is_bundle, read_manifest


def advice(bundle: Path) -> str:
    """What to do with a bundle that was just trained, by its own held-out figures."""
    record = read_manifest(bundle).record
    metrics = record.get("metrics", {})
    use = f"Other commands take it as --model {bundle}"
    if site := metrics.get("site"):
        before, after = site["before"], site["after"]
        if after["found"] <= before["found"] and after["lost"] >= before["lost"]:
            return "It did no better on your held-out pairs: keep the judge that you have."
        return f"It did better on your held-out pairs. {use}"
    if not (rates := metrics.get("thresholds")):
        return f"Nothing has measured how many changes it hides: evaluate it first. {use}"
    if rates["lost"] > (limit := record["settings"]["max_lost"]):
        return (
            f"Do not use it to hide text: at best it hid {rates['lost']:.1%} of the "
            f"{rates['changes']} held-out changes, and max_lost is {limit:.1%}. "
            "Check the labels, or label more pairs."
        )
    return (
        f"It hid {rates['lost']:.1%} of the {rates['changes']} changes that its thresholds were "
        f"chosen on, and may hide more of others. {use}"
    )


def seen_before(model: str | None, pairs: Path) -> Iterator[str]:
    """A bundle records the name and hash of each file that it learned from, and no sentence."""
    if model is None or not is_bundle(model):
        return
    data = json.dumps(read_manifest(model).record.get("data"))
    remedy = "Its figures below are too good. Measure it on pairs from other notes."
    if file_digest(pairs) in data:
        yield f"WARNING: {model} was trained on {pairs.name}. {remedy}"
    elif f'"name": {json.dumps(pairs.name)}' in data:
        yield (
            f"WARNING: {model} was trained on another file named {pairs.name}. If the two share "
            "pairs, its figures below are too good."
        )
