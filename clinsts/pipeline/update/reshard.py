"""Halve the shards as a result doubles, so that the cost of touching a patient stays small."""

from functools import partial

from clinsts.pipeline.executor.base import Runner
from clinsts.pipeline.store.buckets import BUCKETS, Shard, shard_count
from clinsts.pipeline.store.edit import Edit
from clinsts.pipeline.store.folder import DataFile, Folder
from clinsts.pipeline.store.writer import Writer


def fit_shards(writer: Writer, runner: Runner, new_notes: int) -> int:
    """Split the stored files if the result has outgrown them. Returns the number of shards."""
    stored = writer.working
    if not stored.buckets():
        return shard_count(new_notes, runner.worker_count())
    notes = stored.rows("notes") + new_notes
    if shard_count(notes // 2) <= stored.shard_count:
        return stored.shard_count
    count = shard_count(notes, runner.worker_count())
    files = [stored.files_of("notes", s) + stored.files_of("snippets", s) for s in stored.buckets()]
    split = partial(split_files, writer.folder, writer.run_id, BUCKETS // count)
    for edit in runner.map(split, files):
        writer.apply(edit)
    return count


def split_files(folder: Folder, run_id: str, width: int, files: list[DataFile]) -> Edit:
    edit = Edit(folder, run_id, removed=set(files))
    for table, engine_version in {(file.table, file.engine_version) for file in files}:
        rows = folder.read(table, (file for file in files if file.engine_version == engine_version))
        for first in {bucket // width * width for bucket in rows["bucket"].unique().to_pylist()}:
            shard = Shard(first, first + width - 1)
            edit.append(table, rows.filter(shard.rows()), shard, engine_version)
    return edit
