"""The whole pipeline without Ray, for tests of what it stores rather than where it runs."""

from unittest.mock import patch

import clinsts
from clinsts.cli.main import main
from clinsts.pipeline.executor.blocks import pack, unpack
from clinsts.pipeline.executor.choice import Executors
from clinsts.pipeline.executor.in_process import InProcess


class TwoWorkers(InProcess):
    """Items travel in blocks, as on Ray, and an error is raised as it is."""

    def worker_count(self):
        return 2

    def outcomes(self, steps, items, threads=1, ordered=False):
        for index, item in enumerate(items):
            for step in steps:
                item = step.apply(unpack(pack(index, item))[1])
            yield index, item


def without_ray(executor=None):
    """Even while the tests' shared cluster is up."""
    return patch.object(Executors, "choose", return_value=executor or TwoWorkers(1))


def dedup(*arguments, **options):
    with without_ray():
        return clinsts.dedup(*arguments, **options)


def command(*arguments):
    with without_ray():
        return main([str(argument) for argument in arguments])
