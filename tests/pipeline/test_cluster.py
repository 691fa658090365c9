import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
import yaml
from ray.autoscaler._private.util import prepare_config, validate_config

from tests.pipeline.archives import FIRST, decisions, note, save, summary_file, verdicts, ward
from tests.pipeline.in_process import dedup

ROOT = Path(__file__).parents[2]

# The head has no CPU, so all the work is done on the other node. Its GPU is only a label.
# Each line that this reads has that node killed, and another put in its place.
TWO_NODES = """
import sys
from ray.cluster_utils import Cluster

cluster = Cluster()
any_ports = {"dashboard_port": 0, "dashboard_agent_listen_port": 0}
cluster.add_node(num_cpus=0, include_dashboard=True, **any_ports)
node = cluster.add_node(num_cpus=2, num_gpus=1)
print("ready", cluster.webui_url, cluster.address, flush=True)
for line in sys.stdin:
    cluster.remove_node(node, allow_graceful=False)
    node = cluster.add_node(num_cpus=2, num_gpus=1)
cluster.shutdown()
"""

FIRST_PIECE_STALLS = """
import sys, time
from pathlib import Path
from clinsts.cli.main import main
from tests.pipeline.faults import extra_step

def stall(work, sign=Path(sys.argv[1])):
    if not sign.exists():
        sign.touch()
        time.sleep(600)

with extra_step(stall, at=99):
    sys.exit(main(sys.argv[2:]))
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
    holder = ray.util.placement_group([{"GPU": 1}])
    assert holder.wait(200)
    print(executors.choose(True).has_gpu())
"""


def test_cluster_yaml_meets_the_schema_of_ray():
    config = yaml.safe_load((ROOT / "cluster.yaml").read_text())
    validate_config(prepare_config(config))
    workers = [config["available_node_types"][name] for name in ("cpu", "gpu")]
    assert all(node["min_workers"] == 0 < node["max_workers"] for node in workers)
    for node in config["available_node_types"].values():
        # Where one of these is missing, Ray fills in a default that is unsafe or does not work.
        (interface,) = node["node_config"]["NetworkInterfaces"]
        assert interface["Groups"] and interface["AssociatePublicIpAddress"] is False
        assert node["node_config"]["ImageId"] and node["node_config"]["IamInstanceProfile"]
    assert "--dashboard-host=127.0.0.1" in config["head_start_ray_commands"][-1]


@pytest.fixture(scope="module")
def cluster():
    """The environment of someone who can reach the cluster, its addresses and its process."""
    with tempfile.TemporaryDirectory() as scratch:
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        env = os.environ | {"RAY_TMPDIR": scratch, "PATH": path, "RAY_AUTH_MODE": "token"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", TWO_NODES], env=env, **pipes) as nodes:
            _, dashboard, address = next(x for x in nodes.stdout if x.startswith("ready")).split()
            yield env, dashboard, address, nodes
            nodes.communicate()


def documented_submit(job):
    text = (ROOT / "docs" / "cluster.md").read_text().replace("\\\n", " ")
    return re.search(rf"^ray job submit .* jobs/{job}\.py .*", text, re.MULTILINE)[0]


@pytest.mark.slow
def test_the_documented_submit_lines_run_on_two_nodes(cluster, tmp_path):
    env, dashboard, *_ = cluster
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
def test_only_the_gpu_step_holds_a_gpu_and_auto_does_not_wait_for_a_busy_one(cluster):
    env, _, address, _ = cluster
    command = [sys.executable, "-c", GPU_STEP_BETWEEN_CPU_STEPS]
    done = subprocess.run(
        command, env=env | {"RAY_ADDRESS": address}, capture_output=True, timeout=400
    )
    assert done.stdout.splitlines()[-2:] == [b"[[0, 1, 0], [0, 1, 0]]", b"False"], done.stderr
    assert b"GPUs are busy" in done.stderr


@pytest.mark.slow
def test_a_killed_node_loses_nothing(cluster, tmp_path, result):
    env, _, address, nodes = cluster
    archive, stalled = save(tmp_path / "archive.jsonl", ward(100)), tmp_path / "stalled"
    flags = [stalled, "dedup", archive, "--out", result, "--exact-only"]
    command = [sys.executable, "-c", FIRST_PIECE_STALLS, *flags]
    with subprocess.Popen(command, cwd=ROOT, env=env | {"RAY_ADDRESS": address}) as driver:
        try:
            while driver.poll() is None and not stalled.exists():
                time.sleep(0.1)
            print("kill", file=nodes.stdin, flush=True)
            assert driver.wait(400) == 0
        finally:
            driver.kill()
    dedup(archive, tmp_path / "expected", exact_only=True)
    assert decisions(result) == decisions(tmp_path / "expected")
    assert summary_file(result)["rejects"] == 0
