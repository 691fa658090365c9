import os
import re
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml
from ray.autoscaler._private.util import prepare_config, validate_config

from tests.pipeline.archives import FIRST, note, save, summary_file, verdicts, ward

ROOT = Path(__file__).parents[2]

# The head has no CPU, so all the work is done on the other node. Its GPU is only a label.
TWO_NODES = """
import sys
from ray.cluster_utils import Cluster

cluster = Cluster()
any_ports = {"dashboard_port": 0, "dashboard_agent_listen_port": 0}
cluster.add_node(num_cpus=0, include_dashboard=True, **any_ports)
cluster.add_node(num_cpus=2, num_gpus=1)
print("ready", cluster.webui_url, cluster.address, flush=True)
sys.stdin.read()
cluster.shutdown()
"""

GPU_STEP_BETWEEN_CPU_STEPS = """
import ray
from clinsts.pipeline.executor.base import Step
from clinsts.pipeline.executor.choice import Executors

def gpus(seen):
    return [*seen, len(ray.get_gpu_ids())]

with Executors() as executors:
    steps = [Step("before", gpus), Step("transformer", gpus, "gpu"), Step("after", gpus)]
    print([seen for _, seen in executors.choose(True).outcomes(steps, [[], []])])
"""


def test_cluster_yaml_meets_the_schema_of_ray():
    config = yaml.safe_load((ROOT / "cluster.yaml").read_text())
    validate_config(prepare_config(config))
    workers = [config["available_node_types"][name] for name in ("cpu", "gpu")]
    assert all(node["min_workers"] == 0 < node["max_workers"] for node in workers)
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]


@pytest.fixture(scope="module")
def cluster():
    """The environment of someone who can reach the cluster, and its two addresses."""
    with tempfile.TemporaryDirectory() as scratch:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        env = os.environ | {"RAY_TMPDIR": scratch, "PATH": path, "RAY_AUTH_MODE": "token"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", TWO_NODES], env=env, **pipes) as nodes:
            _, dashboard, address = next(x for x in nodes.stdout if x.startswith("ready")).split()
            yield env, dashboard, address
            nodes.communicate()


def documented_submit(job):
    text = (ROOT / "docs" / "cluster.md").read_text().replace("\\\n", " ")
    return re.search(rf"^ray job submit .* jobs/{job}\.py .*", text, re.MULTILINE)[0]


@pytest.mark.slow
def test_the_documented_submit_lines_run_on_two_nodes(cluster, tmp_path):
    env, dashboard, _ = cluster
    save(tmp_path / "notes" / "archive.jsonl", ward(20))
    save(tmp_path / "inbox" / "night.jsonl", [note("late", "p3", day=3, text=FIRST)])
    for job in ("dedup", "nightly"):
        line = documented_submit(job).replace("127.0.0.1:8265", dashboard)
        command = shlex.split(line.replace("/mnt/shared", str(tmp_path)))
        done = subprocess.run(command, cwd=ROOT, env=env, capture_output=True, timeout=400)
        assert done.returncode == 0, done.stdout + done.stderr
    assert verdicts(tmp_path / "result", "n3-2") == ["changed", "copied"]
    assert verdicts(tmp_path / "result", "late") == ["changed", "copied"]
    assert summary_file(tmp_path / "result")["notes_decided"] == 1


@pytest.mark.slow
def test_only_the_gpu_step_holds_a_gpu(cluster):
    env, _, address = cluster
    command = [sys.executable, "-c", GPU_STEP_BETWEEN_CPU_STEPS]
    printed = subprocess.check_output(command, env=env | {"RAY_ADDRESS": address}, timeout=200)
    assert printed.splitlines()[-1] == b"[[0, 1, 0], [0, 1, 0]]"
