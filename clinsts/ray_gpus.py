"""Ray counts a card that PyTorch cannot use, so a task is sent to try one."""

import ray

from clinsts.scoring.devices import gpu_problem

# Time for a worker to start and import PyTorch.
_PROBE_SECONDS = 120
BUSY = "The cluster's GPUs are busy."


def cluster_gpu_problem(wait: bool) -> str | None:
    """For a cluster that counts a GPU. Without `wait`, one that is busy is a problem too."""
    if not wait and ray.available_resources().get("GPU", 0) < 1:
        return BUSY
    probe = ray.remote(num_cpus=0, num_gpus=1)(gpu_problem).remote()
    if ray.wait([probe], timeout=None if wait else _PROBE_SECONDS)[0]:
        return ray.get(probe)
    ray.cancel(probe)
    return BUSY
