"""What the speed benchmark rests on. No test here depends on a speed."""

import signal
import sys
import zipfile
from pathlib import Path
from tempfile import mkdtemp

from click.testing import CliRunner

from benchmarks import cuda
from benchmarks.process_tree import measure
from benchmarks.scale import LIBRARY
from benchmarks.speed.figures import Figure
from benchmarks.speed.growth import joined_histories
from benchmarks.speed.inputs import read_sources, take, write_folder
from benchmarks.speed.other_inputs import git
from tests.jobs.sources.repos import Repo, java


def test_inputs_give_each_content_once_and_stay_in_their_folder(tmp_path):
    with zipfile.ZipFile(tmp_path / "src.zip", "w") as archive:
        for name, text in {"a/A.java": "a", "b/A.java": "a", "../../B.java": "b", "notes.txt": "c"}.items():
            archive.writestr(name, text)
    sources = list(read_sources([tmp_path / "src.zip", LIBRARY, LIBRARY]))
    assert len(sources) == 2 + len(list(LIBRARY.rglob("*.java")))
    assert take(sources, 2) == [("p0/a/A.java", b"a"), ("p0/_/_/B.java", b"b")]
    assert len(list(write_folder(tmp_path / "out", sources).rglob("*.java"))) == len(sources)


def test_a_figure_says_whether_it_met_its_target():
    assert str(Figure("Ratio", 4.2, most=4)) == "| Ratio | 4.20 | ≤ 4 | NO |"
    assert str(Figure("Gain", 23.14, least=20)) == "| Gain | 23.1 | ≥ 20 | yes |"
    assert str(Figure("Peer", None, "absent", least=2)) == "| Peer | not measured: absent | ≥ 2 | |"
    assert Figure("Agreeing", 0, least=5).missed


def test_a_process_is_stopped_at_its_memory_cap():
    hungry = "import time; held = b'x' * 200_000_000; time.sleep(60)"
    cost = measure([sys.executable, "-c", hungry], max_bytes=100e6)
    assert (cost.returncode, cost.peak_bytes > 100e6) == (-signal.SIGKILL, True)


_ORPHAN = """
import os, signal, time
done, say = os.pipe()
if not os.fork():
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    if not os.fork():
        while time.process_time() < 1:
            pass
        os.kill(os.getppid(), signal.SIGKILL)
        time.sleep(0.6)
        os._exit(0)
    time.sleep(60)
os.close(say)
os.read(done, 1)
"""


def test_a_worker_that_outlives_its_parent_is_counted():
    assert measure([sys.executable, "-c", _ORPHAN]).cpu_seconds > 0.9


def test_the_cuda_check_counts_the_variables_that_a_device_reads_otherwise(embedder, monkeypatch):
    sources = [content for _, content in read_sources([LIBRARY])]
    marked, differing = cuda._agreement(embedder.extractor, sources)
    assert (marked > 100, differing) == (True, 0)
    honest = embedder.extractor.symbols
    monkeypatch.setattr(embedder.extractor, "symbols", lambda graphs: honest(graphs) ^ 1)
    assert cuda._agreement(embedder.extractor, sources) == (marked, marked)


def test_the_cuda_check_refuses_a_device_that_is_not_there():
    result = CliRunner().invoke(cuda.main, [str(LIBRARY), "--device", "cuda:99"])
    assert (result.exit_code, "no usable device" in result.output) == (2, True)


def test_joined_histories_hold_a_share_of_each_ones_objects(tmp_path):
    repos = [Repo(tmp_path / name) for name in "ab"]
    commits = [[repo.commit({"A.java": java(f"{repo.path.name}{n}")}) for n in range(4)] for repo in repos]
    for share, count in (0.5, 2), (1, 4):
        joined = joined_histories(Path(mkdtemp(dir=tmp_path)), [repo.path for repo in repos], share)
        assert set(git(joined, "rev-list", "--all").split()) == {*commits[0][:count], *commits[1][:count]}
