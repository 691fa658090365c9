"""Check a job, take its result, and run it. However it ends, `summary.json` says how."""

from clinsts.errors import ClinstsError
from clinsts.pipeline.executor.choice import Executors
from clinsts.pipeline.job import run_job
from clinsts.pipeline.request import Job
from clinsts.pipeline.run import Run
from clinsts.pipeline.store import Snapshot
from clinsts.pipeline.store.access import writing
from clinsts.pipeline.store.manifest import is_result
from clinsts.pipeline.summary import Summary
from clinsts.ray_session import joins_cluster
from clinsts.scoring.devices import require_gpu


def launch(job: Job) -> Summary:
    _check_place(job)
    executors = Executors(job.workers)
    run, is_new = Run(job, executors), not is_result(job.result)
    if is_new:
        # Before the folder is made, so that a mistyped command leaves nothing behind.
        run.check(Snapshot(job.result, frozenset()))
    with writing(job.result, run.summary.run_id) as writer, executors:
        try:
            if not is_new or writer.visible.files:
                run.check(writer.visible, writer.draft_key)
            run.begin(writer)
            run_job(run)
        except BaseException as error:
            if (run.has_begun or job.unattended) and not writer.was_overtaken():
                run.record.publish_failure(job.result, error)
            raise
    return run.summary


def _check_place(job: Job) -> None:
    if "/runtime_resources/working_dir_files/" in job.result.uri:
        raise ClinstsError(
            "a relative path puts the result in the job's working directory, which Ray deletes: "
            "give an absolute path on shared storage, or an s3:// URI"
        )
    if job.device == "cuda" and not job.settings.exact_only and not joins_cluster():
        # A cluster may add a GPU node. A local Ray would wait for one for ever.
        require_gpu()
