"""`scanner run --ray-address` on a real head and a second node, both on loopback."""

import json
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
from types import SimpleNamespace

import pytest

from tests.jobs.scan.marked import copy_for, filler
from tests.jobs.sources.repos import Repo, descendant, eventually, java
from tests.jobs.sources.server import Server, refusing
from tests.scanner.commands.scans import THIS_CHECKOUT, Site, finished

# `ray start --address` does not run while Ray is held to loopback, and Ray's own test cluster does.
_NODES = """
import json, os, sys
from ray.cluster_utils import Cluster

cluster = Cluster()
quick_to_notice = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
head = cluster.add_node(num_gpus=1, include_dashboard=False, _system_config=quick_to_notice)
os.environ["HOME"] = sys.argv[1]
second = cluster.add_node()
parts = [(head, "raylet"), (second, "raylet"), (head, "gcs_server")]
print(json.dumps([cluster.address, *(node.all_processes[name][0].process.pid for node, name in parts)]), flush=True)
sys.stdin.read()
"""


@pytest.fixture
def nodes(tmp_path):
    """Ray started so that it listens on loopback and asks no metadata address. Each node has its own cache."""
    homes = [tmp_path / "head", tmp_path / "second"]
    for home in homes:
        home.mkdir()
        (home / "ray_bootstrap_config.yaml").write_text("{}")
    with refusing() as nobody, tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as short:
        shared = {
            "RAY_USAGE_STATS_ENABLED": "0",
            "RAY_USAGE_STATS_REPORT_URL": f"http://{nobody}",
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": secrets.token_hex(),
        }
        environment = shared | THIS_CHECKOUT | {"HOME": str(homes[0]), "RAY_TMPDIR": short}
        command = [sys.executable, "-c", _NODES, homes[1]]
        with subprocess.Popen(
            command, cwd=short, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as ray:
            address, head, second, gcs = json.loads(ray.stdout.readline())
            yield SimpleNamespace(address=address, head=head, second=second, gcs=gcs, shared=shared)


def clones(home):
    return [path for path in home.glob(".cache/scanner/clones/*") if path.is_dir()]


def test_a_cluster_shares_the_work_feeds_its_gpu_and_outlives_a_node(tmp_path, nodes):
    head, second = nodes.head, nodes.second
    huge = Repo(tmp_path / "huge", {f"F{seed}.java": filler(seed, 1_100_000) for seed in range(6)})
    huge.commit({"Ledger.java": copy_for("alice")})
    with Server() as server:
        site = Site(tmp_path, server)
        del site.environment["SCANNER_CACHE_DIR"]
        site.environment |= nodes.shared
        small = [Repo(tmp_path / f"r{n}", {"A.java": java(f"A{n}"), "L.java": copy_for("bob")}) for n in range(20)]
        urls = [server.add(f"acme/r{n}", repo.bare) for n, repo in enumerate(small)]

        # A path of the driver's is parsed on both nodes, and the CPUs take over from a GPU actor that dies.
        with site.started(*site.listing(huge.bare), "--ray-address", nodes.address) as process:
            unseen = {(head, "ray::Inference"), (second, "ray::parse"), (head, "ray::parse")}
            eventually(lambda: unseen.difference_update([p for p in unseen if descendant(*p)]) or not unseen, 120)
            os.kill(descendant(head, "ray::Inference"), signal.SIGKILL)
            assert finished(process).returncode == 1
        assert site.recipients() == {str(huge.bare): "alice"}

        # This time the GPU actor lives, and reads every batch.
        killed = threading.Event()

        def kill_the_second_node_while_it_clones(request, handler):
            if request.wants_pack and not killed.is_set() and clones(tmp_path / "second"):
                killed.set()
                os.kill(second, signal.SIGKILL)

        server.intercept = kill_the_second_node_while_it_clones
        done = site.run(*site.listing(*urls), "--ray-address", nodes.address)
    assert (done.returncode, killed.is_set()) == (1, True)
    assert site.statuses() == dict.fromkeys([str(huge.bare), *urls], "scanned")
    assert site.recipients() == {str(huge.bare): "alice", **dict.fromkeys(urls, "bob")}
    assert len(clones(tmp_path / "head")) >= len(urls) - len(clones(tmp_path / "second"))
    assert clones(tmp_path / "home") == []


@pytest.mark.parametrize("victims", ["gcs head second", "head second"])
def test_the_death_of_the_cluster_is_no_verdict(tmp_path, nodes, victims):
    with Server() as server:
        site = Site(tmp_path, server)
        site.environment |= nodes.shared | {"RAY_gcs_rpc_server_reconnect_timeout_s": "1"}
        url = server.add("acme/app", Repo(tmp_path / "app", {"A.java": java("A")}).bare)
        killed = threading.Event()

        def kill_the_cluster(request, handler):
            if not killed.is_set():
                killed.set()
                for victim in victims.split():
                    os.kill(getattr(nodes, victim), signal.SIGKILL)

        server.intercept = kill_the_cluster
        done = site.run(*site.listing(url), "--ray-address", nodes.address)
    assert (done.returncode, done.stdout) == (2, "")
    assert done.stderr.splitlines()[-1].startswith("Error: ")
