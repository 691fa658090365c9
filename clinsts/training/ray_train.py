"""One data-parallel run on Ray Train, with its progress relayed to the driver."""

import logging
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from logging.handlers import QueueHandler, QueueListener
from pathlib import Path
from typing import Any

import ray.train
import torch
from pyarrow.fs import FileSystem
from ray.train.torch import TorchTrainer
from ray.util.queue import Queue

from clinsts.errors import ClinstsError
from clinsts.ray_session import ray_session
from clinsts.training.capacity import worker_resources
from clinsts.training.config import MethodConfig
from clinsts.training.shipping import landed, ship


def run_on_ray(
    fit: Callable[[Path, Path], None], start: Path, target: Path, config: MethodConfig
) -> None:
    resources = config.resources
    with ray_session(), _run_config(config) as run_config, _relayed_log() as queue:
        each = worker_resources(resources.device, resources.workers)
        # References, so that no training sentence is among the settings that Ray logs.
        job = {"fit": ray.put(fit), "start": ship(start), "log": queue, "threads": each["CPU"]}
        scaling = ray.train.ScalingConfig(
            num_workers=resources.workers, use_gpu="GPU" in each, resources_per_worker=each
        )
        trainer = TorchTrainer(
            _work, train_loop_config=job, scaling_config=scaling, run_config=run_config
        )
        try:
            trainer.fit().checkpoint.to_directory(str(target))
        except ray.train.TrainingFailedError as error:
            raise _explained(error) from error


def _work(job: dict[str, Any]) -> None:
    torch.set_num_threads(job["threads"])
    is_first = ray.train.get_context().get_world_rank() == 0
    if is_first:
        logging.getLogger("clinsts").addHandler(QueueHandler(job["log"]))
        logging.getLogger("clinsts").setLevel(logging.INFO)
    with landed(job["start"]) as start, tempfile.TemporaryDirectory() as folder:
        ray.get(job["fit"])(start, Path(folder))
        checkpoint = ray.train.Checkpoint.from_directory(folder) if is_first else None
        ray.train.report({}, checkpoint=checkpoint)


@contextmanager
def _run_config(config: MethodConfig) -> Iterator[ray.train.RunConfig]:
    """Ray never deletes a run's checkpoint, so it goes once it has been copied."""
    storage = config.resources.storage or str(config.work_folder)
    uri = storage if "://" in storage else Path(storage).resolve().as_uri()
    filesystem, path = FileSystem.from_uri(uri)
    name = f"ray-train-{uuid.uuid4().hex[:12]}"
    try:
        yield ray.train.RunConfig(name=name, storage_path=path, storage_filesystem=filesystem)
    finally:
        with suppress(FileNotFoundError):
            filesystem.delete_dir(f"{path}/{name}")


class _Relay(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        logging.getLogger(record.name).log(record.levelno, "%s", record.getMessage())


@contextmanager
def _relayed_log() -> Iterator[Queue]:
    queue = Queue(actor_options={"num_cpus": 0})
    listener = QueueListener(queue, _Relay())
    listener.start()
    try:
        yield queue
    finally:
        listener.stop()
        queue.shutdown()


def _explained(error: Exception) -> ClinstsError:
    for failure in getattr(error, "worker_failures", {}).values():
        if isinstance(failure, ClinstsError):
            return ClinstsError(str(failure))
    return ClinstsError(
        f"A training worker failed. If it ran out of memory, lower batch_size; on several "
        f"machines, set resources.storage to a place that all can write.\n{error}"
    )
