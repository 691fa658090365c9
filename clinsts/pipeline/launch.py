"""Run a job on Ray."""

from clinsts.errors import ClinstsError
from clinsts.pipeline.executor.on_ray import joins_cluster, open_runner
from clinsts.pipeline.request import Job
from clinsts.pipeline.run import run_job
from clinsts.pipeline.summary import Summary
from clinsts.scoring.devices import require_gpu


def launch(job: Job) -> Summary:
    if "/runtime_resources/working_dir_files/" in job.result.uri:
        raise ClinstsError(
            "a relative path puts the result in the job's working directory, which Ray deletes: "
            "give an absolute path on shared storage, or an s3:// URI"
        )
    if job.device == "cuda" and not job.settings.exact_only and not joins_cluster():
        # A cluster may add a GPU node. A local Ray would wait for one for ever.
        require_gpu()
    with open_runner(job.workers) as runner:
        return run_job(job, runner)
