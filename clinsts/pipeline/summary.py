"""What a run did: counted on the workers, and summed up for people and schedulers."""

import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

VERDICTS = ("new", "copied", "paraphrase", "changed", "header")


@dataclass
class Tally:
    notes: Counter[str] = field(default_factory=Counter)
    snippets: Counter[str] = field(default_factory=Counter)
    characters: Counter[str] = field(default_factory=Counter)
    seconds: dict[str, float] = field(default_factory=dict)
    mesh_degraded: bool = False

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.add_seconds(stage, time.perf_counter() - started)

    def add_seconds(self, stage: str, seconds: float) -> None:
        self.seconds[stage] = self.seconds.get(stage, 0) + seconds

    def count_verdicts(self, snippets: pa.Table) -> None:
        length = pc.subtract(snippets["end"], snippets["start"])
        groups = pa.table({"verdict": snippets["verdict"], "length": length}).group_by("verdict")
        for row in groups.aggregate([("length", "count"), ("length", "sum")]).to_pylist():
            self.snippets[row["verdict"]] += row["length_count"]
            self.characters[row["verdict"]] += row["length_sum"]

    def extend(self, other: "Tally") -> None:
        self.notes.update(other.notes)
        self.snippets.update(other.snippets)
        self.characters.update(other.characters)
        self.mesh_degraded |= other.mesh_degraded
        for stage, seconds in other.seconds.items():
            self.add_seconds(stage, seconds)


@dataclass
class Summary:
    """One run, as `summary.json` holds it. Counts are of this run, but for `result_*`."""

    run_id: str
    command: str
    started: str
    status: str = "running"
    error: str | None = None
    finished: str | None = None
    seconds: float = 0
    files_read: int = 0
    files_known: int = 0
    # Each is a message that names the file.
    files_waiting: list[str] = field(default_factory=list)
    files_failed: list[str] = field(default_factory=list)
    notes_read: int = 0
    notes_stored: int = 0
    notes_blank: int = 0
    notes_erased: int = 0
    notes_decided: int = 0
    rejects: int = 0
    reject_reasons: dict[str, int] = field(default_factory=dict)
    snippets: dict[str, int] = field(default_factory=dict)
    characters: dict[str, int] = field(default_factory=dict)
    stage_seconds: dict[str, float] = field(default_factory=dict)
    mesh_degraded: bool = False
    result_notes: int = 0
    result_snippets: int = 0
    result_snippets_from_older_engine: int = 0
    # Files and records that are not notes, by kind.
    passed_over: dict[str, int] = field(default_factory=dict)

    def take_counts(self, tally: Tally) -> None:
        self.notes_stored, self.notes_blank = tally.notes["stored"], tally.notes["blank"]
        self.notes_decided = tally.notes["decided"]
        self.snippets = {verdict: tally.snippets[verdict] for verdict in VERDICTS}
        self.characters = {verdict: tally.characters[verdict] for verdict in VERDICTS}
        self.stage_seconds = {stage: round(s, 3) for stage, s in tally.seconds.items()}
        self.mesh_degraded = tally.mesh_degraded

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=2) + "\n"
