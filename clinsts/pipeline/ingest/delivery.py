"""Read one input file into staging, on a worker."""

import hashlib
import heapq
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

import pyarrow as pa
import pyarrow.compute as pc

from clinsts.errors import ClinstsError
from clinsts.notes.cutting import cut
from clinsts.notes.files import IncompleteFile, locate
from clinsts.notes.findings import Findings
from clinsts.notes.options import ReadOptions
from clinsts.notes.parts import BadCut, Part
from clinsts.notes.read import read_source
from clinsts.notes.sources import Source, fingerprint
from clinsts.pipeline.ingest.readings import Reading
from clinsts.pipeline.ingest.rejects import Rejects
from clinsts.pipeline.ingest.staging import Staging
from clinsts.pipeline.request import Job
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.buckets import buckets_of
from clinsts.pipeline.store.folder import Folder, is_any, with_constant
from clinsts.pipeline.store.retry import retried
from clinsts.pipeline.store.tombstones import Tombstones, mentions, without_mentions

_CHUNK_BYTES = 32 << 20


@dataclass
class Delivery:
    """What became of one file. A checkpoint keeps it as JSON."""

    staging: Staging
    rejects: Rejects
    file_hash: str = ""
    known: bool = False
    # What further tasks are to read.
    parts: list[Part] = field(default_factory=list)
    problem: str | None = None
    is_incomplete: bool = False
    is_badly_cut: bool = False
    notes: int = 0
    erased_notes: int = 0
    names_erased_patient: bool = False
    sample: list[str] = field(default_factory=list)
    seconds: float = 0
    findings: Findings = field(default_factory=Findings)

    @classmethod
    def empty(cls, folder: Folder, run_id: str) -> "Delivery":
        return cls(Staging(folder, run_id), Rejects.none(folder, run_id))

    def failed(self, error: ClinstsError) -> "Delivery":
        kinds = isinstance(error, IncompleteFile), isinstance(error, BadCut)
        return replace(self, problem=str(error), is_incomplete=kinds[0], is_badly_cut=kinds[1])

    def joined(self, parts: Iterable["Delivery"]) -> "Delivery":
        whole = Delivery.empty(self.staging.folder, self.staging.run_id)
        for part in parts:
            if part.problem:
                return part
            whole.staging.extend(part.staging)
            whole.rejects.extend(part.rejects)
            whole.findings.extend(part.findings)
            whole.notes += part.notes
            whole.erased_notes += part.erased_notes
            whole.names_erased_patient |= part.names_erased_patient
            whole.sample += part.sample
        return replace(whole, file_hash=self.file_hash)


@dataclass(frozen=True)
class Reader:
    job: Job
    run_id: str
    # The hash of each file that the result has read, and of the options that it was read with.
    known: Mapping[str, set[str]]
    tombstones: Tombstones
    stored: Snapshot

    def read(self, reading: Reading) -> Delivery:
        started = time.perf_counter()
        try:
            delivery = self._read(reading)
        except ClinstsError as error:
            delivery = Delivery.empty(self.job.result, self.run_id).failed(error)
        return replace(delivery, seconds=time.perf_counter() - started)

    @retried
    def _read(self, reading: Reading) -> Delivery:
        source, delivery = reading.source, Delivery.empty(self.job.result, self.run_id)
        frame, options = self.job.frame, self.job.read_options
        file_hash = frame.fingerprint(options) if frame else reading.file_hash
        delivery.file_hash = file_hash or fingerprint(source)
        delivery.known = self._is_known(delivery.file_hash)
        if not delivery.known and not file_hash:
            delivery.parts = cut(source, options)
        if not delivery.known and not delivery.parts:
            self._stage(delivery, source, reading.arrival)
            if not frame:
                _check_at_rest(source)
        return delivery

    def _is_known(self, file_hash: str) -> bool:
        """`dedup` reads a file again under other flags, which is how a wrong flag is put right."""
        read_with = self.known.get(file_hash, set())
        if self.job.unattended:
            return bool(read_with)
        return options_hash(self.job.read_options) in read_with

    def _stage(self, delivery: Delivery, source: Source, arrival: int) -> None:
        constants: dict[str, str | int | bool] = {
            "file_hash": delivery.file_hash,
            "run_id": self.run_id,
            "arrival": arrival,
            "replay": delivery.file_hash in self.known,
        }
        chunk: list[pa.Table] = []
        options, findings = self.job.read_options, delivery.findings
        for notes, rejects in read_source(source, options, findings, self._stored_ids):
            delivery.notes += notes.num_rows
            notes, rejects = self._without_erased(delivery, source, notes, rejects)
            delivery.rejects.add(rejects)
            notes = self._sampled(delivery, notes)
            for name, value in constants.items():
                notes = with_constant(notes, name, value)
            chunk.append(notes.append_column("bucket", buckets_of(notes["patient_id"])))
            if sum(table.nbytes for table in chunk) >= _CHUNK_BYTES:
                delivery.staging.write(pa.concat_tables(chunk))
                chunk = []
        if chunk:
            delivery.staging.write(pa.concat_tables(chunk))
        if constants["replay"]:
            findings.statuses.clear()

    def _stored_ids(self, patients: Collection[str]) -> list[tuple[str, str]]:
        rows = self.stored.read_patients("notes", list(patients), ["patient_id", "note_id"])
        return [(row["patient_id"], row["note_id"]) for row in rows.to_pylist()]

    def _without_erased(
        self, delivery: Delivery, source: Source, notes: pa.Table, rejects: pa.Table
    ) -> tuple[pa.Table, pa.Table]:
        """An erased patient's notes stay without their text: they may be leaving someone else."""
        erased = {p for rows in (notes, rejects) for p in self.tombstones.among(rows["patient_id"])}
        marks = pc.is_in(notes["patient_id"], pa.array(list(erased), pa.string()))
        delivery.erased_notes += pc.sum(marks).as_py() or 0
        rejects = rejects.filter(~is_any("patient_id", erased))
        for patient in erased:
            delivery.names_erased_patient |= mentions(source.uri, patient)
            notes = without_mentions(notes, "source_file", patient)
            rejects = without_mentions(rejects, "source_file", patient)
        if erased:
            texts = pc.if_else(marks, "", notes["text"])
            notes = notes.set_column(notes.schema.get_field_index("text"), "text", texts)
        return notes.append_column("erased", marks), rejects

    def _sampled(self, delivery: Delivery, notes: pa.Table) -> pa.Table:
        if self.job.sample_patients is None:
            return notes
        patients = notes.filter(~pc.field("erased"))["patient_id"].to_pylist()
        delivery.sample = draw_sample([*delivery.sample, *patients], self.job.sample_patients)
        return notes.filter(is_any("patient_id", delivery.sample))


def draw_sample(patients: Iterable[str], count: int) -> list[str]:
    """The lowest hashes: the same patients whatever the order of rows and files."""
    return heapq.nsmallest(count, set(patients), lambda p: hashlib.sha1(p.encode()).digest())


def options_hash(options: ReadOptions) -> str:
    """Defaults are left out, so that a release with one more option reads no file again."""
    defaults = vars(ReadOptions())
    return short_hash(sorted((k, v) for k, v in vars(options).items() if v != defaults[k]))


def stamp(source: Source) -> str:
    return short_hash([(file.uri, file.size, file.modified) for file in source.files])


def short_hash(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:32]


def _check_at_rest(source: Source) -> None:
    for file in source.files:
        filesystem, path = locate(file.uri)
        if filesystem.get_file_info(path).size != file.size:
            raise IncompleteFile.at(file.uri, "changed while it was being read")
