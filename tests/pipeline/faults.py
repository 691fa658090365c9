"""Faults that a test puts into the steps, wherever they then run."""

import os
from contextlib import contextmanager
from unittest.mock import patch

from clinsts.pipeline.executor.base import Step
from clinsts.pipeline.steps import Flow


@contextmanager
def extra_step(fault, at):
    """`fault` sees each piece: with `at` 1 its notes, and with -1 its snippets."""
    steps = Flow.steps

    def apply(work):
        fault(work)
        return work

    def with_fault(self):
        own = steps(self)
        return [*own[:at], Step("fault", apply), *own[at:]]

    with patch.object(Flow, "steps", with_fault):
        yield


def spoil(file):
    """Fill it with zeros, and keep the size and time by which a run knows it."""
    before = file.stat()
    file.write_bytes(bytes(before.st_size))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
