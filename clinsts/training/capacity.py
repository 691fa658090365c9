"""Size training workers from what the cluster has."""

import logging

import ray

from clinsts.errors import ClinstsError
from clinsts.ray_gpus import cluster_gpu_problem
from clinsts.ray_session import cluster_address

log = logging.getLogger(__name__)


def worker_resources(device: str, workers: int) -> dict[str, int]:
    """One GPU each where the cluster has any, or else an equal share of the CPUs."""
    total = ray.cluster_resources()
    uses_gpu = _uses_gpu(device, total.get("GPU", 0))
    unit = "GPU" if uses_gpu else "CPU"
    _check_room(workers, int(total.get(unit, 0)), unit)
    if uses_gpu:
        return {"CPU": 1, "GPU": 1}
    nodes = [int(node["Resources"].get("CPU", 0)) for node in ray.nodes() if node["Alive"]]
    sizes = range(1, max(nodes) + 1)
    fitting = [size for size in sizes if sum(cpus // size for cpus in nodes) >= workers]
    return {"CPU": max(fitting, default=1)}


def _uses_gpu(device: str, counted: float) -> bool:
    if device == "cpu" or not counted:
        return device == "cuda"
    problem = cluster_gpu_problem(wait=True)
    if problem and device == "cuda":
        raise ClinstsError(f"{problem} Otherwise set resources.device to cpu.")
    if problem:
        log.warning("%s Training uses the CPUs.", problem)
    return problem is None


def _check_room(wanted: int, present: int, unit: str) -> None:
    if wanted <= present:
        return
    shortfall = f"Training needs {wanted} {unit} and Ray has {present}"
    if cluster_address() is None:
        raise ClinstsError(f"{shortfall}. Lower resources.workers, or change resources.device.")
    log.warning("%s. Waiting for the cluster to scale up.", shortfall)
