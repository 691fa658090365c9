"""The whole pipeline without Ray, for tests of what it stores rather than where it runs."""

import pickle
from contextlib import nullcontext
from unittest.mock import patch

import clinsts
from clinsts.cli.main import main
from clinsts.pipeline.executor.base import Step


class InProcessRunner:
    def worker_count(self):
        return 1

    def threads_for(self, tasks):
        return 1

    def has_gpu(self):
        return False

    def map(self, function, items):
        return self.stream([Step("map", function)], items)

    def stream(self, steps, items, threads=1):
        for item in items:
            for step in steps:
                item = step.apply(pickle.loads(pickle.dumps(item)))
            yield item


def without_ray(runner=None):
    opened = nullcontext(runner or InProcessRunner())
    return patch("clinsts.pipeline.launch.open_runner", return_value=opened)


def dedup(*arguments, **options):
    with without_ray():
        return clinsts.dedup(*arguments, **options)


def command(*arguments):
    with without_ray():
        return main([str(argument) for argument in arguments])
