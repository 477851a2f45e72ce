"""`scanner run` with its own Ray and without. Each start costs seconds, so each test tells a whole story."""

import base64
import os
import re
import resource
import shutil
import signal
import threading
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

import pytest

from tests.jobs.scan.marked import copy_for, filler
from tests.jobs.sources.repos import Repo, descendant, eventually, java, processes_with
from tests.jobs.sources.server import Server, refusing
from tests.scanner.commands.scans import Site, driver, finished

TOKEN = "ghp_FromTheEnvironment"
LISTED_TOKEN = "ghp_FromTheList"
RAY = ("--workers", "2")
with_and_without_ray = pytest.mark.parametrize("engine", [RAY, ()], ids=["ray", "processes"])


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def dead():
    with refusing() as address:
        yield address


@pytest.fixture
def site(tmp_path, server):
    return Site(tmp_path, server)


@pytest.fixture
def leak(tmp_path):
    return Repo(tmp_path / "leak", {"lib/Ledger.java": copy_for("bob"), "App.java": java("App")})


@pytest.fixture
def clean(tmp_path):
    return Repo(tmp_path / "clean", {"App.java": java("Clean")})


def hold_packs(server, name):
    """Keep a repository's clone waiting. Returns the events `reached` and `release`."""
    reached, release = threading.Event(), threading.Event()

    def intercept(request, handler):
        if request.wants_pack and name in request.path:
            reached.set()
            release.wait(240)

    server.intercept = intercept
    return reached, release


def patch(site, code):
    """Have every Python process of the scan run this code first."""
    (site.folder / "patch").mkdir()
    (site.folder / "patch" / "sitecustomize.py").write_text(code)
    site.environment["PYTHONPATH"] += f":{site.folder / 'patch'}"


def plain_workers(site):
    return {pid: title for pid, title in site.processes().items() if "jobs.scan.local.launcher" in title}


@with_and_without_ray
def test_a_night_with_tokens_failures_and_traps_in_the_current_folder(site, server, dead, leak, clean, engine):
    for name in ("model.py", "click.py", "numpy.py", "ray.py", "sitecustomize.py"):
        (site.folder / "cwd" / name).write_text(f"open({str(site.folder / 'imported')!r}, 'w')")
    # This rule is in the user's own home, which Ray's workers do not have as theirs.
    (site.folder / "home" / ".gitconfig").write_text(f'[url "{server.url}/"]\ninsteadOf = http://{dead}/\n')
    server.token = site.environment["GITHUB_TOKEN"] = TOKEN
    server.add("acme/repo-", leak.bare, private=True)
    server.add("acme/.github", clean.bare)
    server.add("acme/left-out", leak.bare)
    server.add("other/rewritten", clean.bare)
    with Server() as other:
        other.token = LISTED_TOKEN
        private, public = other.add("b/api", clean.bare, private=True), other.add("a/api", clean.bare)
        missing, rewritten = f"{other.url}/b/missing.git", f"http://{dead}/other/rewritten"
        with_token = [url.replace("://", f"://x-access-token:{LISTED_TOKEN}@") for url in (private, missing)]
        arguments = [*site.listing(*with_token, public, "acme/gone", rewritten), "--org", "acme", "--exclude", "left-*"]
        reached, release = hold_packs(server, "repo-")
        with site.started(*arguments, *engine) as process:
            assert reached.wait(240)
            assert (site.cache / "running-ray").exists() == bool(engine) != bool(plain_workers(site))
            ray_folder = (site.cache / "running-ray").resolve()
            exposed = "".join(site.processes().values()).encode() + contents_of(ray_folder)
            told = (processes_with(TOKEN).keys() & site.processes().keys()) - {process.pid, driver(process)}
            assert not told  # git least of all, whose credential helpers would send it to other hosts
            release.set()
            done = finished(process)
        sent = {request.headers.get("Authorization") for request in other.requests}
    assert done.returncode == 1
    assert site.statuses() == {
        **dict.fromkeys([private, public, rewritten, "acme/repo-", "acme/.github"], "scanned"),
        **dict.fromkeys([missing, "acme/gone"], "failed"),
    }
    assert site.recipients() == {"acme/repo-": "bob"}
    assert re.search(r"7 repositories .*: 5 scanned, 2 failed.\n6 Java files .*; 3 newly parsed", done.stdout)
    assert re.search(r"1 open finding:\n.*\n.*acme/repo- .*bob", done.stdout)
    assert re.search(r"failed: acme/gone: .*not found", done.stderr)
    assert sent == {None, f"Basic {basic(LISTED_TOKEN)}"}
    (site.folder / "list.txt").unlink()
    exposed += (done.stdout + done.stderr).encode() + contents_of(site.folder)
    assert not [s for token in (TOKEN, LISTED_TOKEN) for s in (token, basic(token)) if s.encode() in exposed]
    assert not (site.folder / "imported").exists()
    assert os.listdir(site.folder / "home") == [".gitconfig"]  # noqa: PTH208
    assert not ray_folder.exists()
    eventually(lambda: not site.processes())


def basic(token):
    return base64.b64encode(f"x-access-token:{token}".encode()).decode()


def contents_of(folder):
    parts = []
    for path in folder.rglob("*"):
        with suppress(OSError):
            parts.append(path.read_bytes() if path.is_file() else b"")
    return b"".join(parts)


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_a_scan_listens_on_loopback_and_connects_to_nothing_else(site, server, leak):
    trace = site.folder / "trace"
    strace = ("strace", "-f", "--seccomp-bpf", "-qq", "-o", trace, "-e", "trace=bind,connect,sendto,sendmmsg", "-s0")
    assert site.run(*site.listing(server.add("acme/app", leak.bare)), *RAY, wrapper=strace).returncode == 1
    calls = re.findall(r'(\w+)\(\d+, [^\n]*?sin6?_port=htons\((\d+)\)[^\n]*?"([\da-f.:]+)"', trace.read_text())
    assert ("connect", str(server.server_port), "127.0.0.1") in calls
    assert any(call == "bind" for call, _, _ in calls)
    assert {call for call in calls if not ip_address(call[2].removeprefix("::ffff:")).is_loopback} == set()


def test_one_worker_on_one_core_and_each_exit_code(site, server, dead, leak, clean):
    core = min(os.sched_getaffinity(0))
    url, unreachable = server.add("acme/app", clean.bare), f"http://{dead}/acme/app.git"
    arguments = (*site.listing(url, unreachable, clean.path), "--workers", "1")
    done = site.run(*arguments, preexec_fn=lambda: os.sched_setaffinity(0, {core}))
    assert done.returncode == 3
    assert site.statuses() == {url: "scanned", unreachable: "failed", str(clean.path): "scanned"}

    again = site.run(*site.listing(clean.path))
    assert (again.returncode, again.stderr) == (0, "")
    assert re.search(r": 1 unchanged.\n.* 0 newly parsed .*\n0 open findings.\n$", again.stdout)

    missing = site.run(*site.listing("./no\x1b[2Jwhere"))
    assert missing.returncode == 3
    assert re.fullmatch(r"failed: \./no\\x1b\[2Jwhere: .* does not exist\n", missing.stderr)


@with_and_without_ray
def test_after_a_signal_a_kill_or_a_full_disk_the_same_command_carries_on(site, server, leak, clean, engine):
    quick, slow = server.add("acme/quick", clean.bare), server.add("acme/slow", leak.bare)
    arguments = (*site.listing(quick, slow), *engine)
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
        reached, release = hold_packs(server, "slow")
        with site.started(*arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
            assert reached.wait(240)
            eventually(lambda: quick in site.statuses())
            left_by_ray = (site.cache / "running-ray").resolve()
            if stop == signal.SIGINT:
                second = site.run(*arguments)
                assert (second.returncode, second.stderr.count("\n")) == (2, 1)
                assert "another scan is using" in second.stderr
            # A terminal sends Ctrl-C to the whole group.
            (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
            done = finished(process)
        if stop != signal.SIGKILL:
            assert (done.returncode, done.stderr[:18]) == (2, "Error: interrupted"), done.stderr
        for pid, title in site.processes().items():
            if stop == signal.SIGKILL and re.match(r"ray::\w+Agent", title):  # these may take a minute to end
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        eventually(lambda: not site.processes())
        release.set()
        assert list(site.statuses()) == [quick]

    reached, release = hold_packs(server, "slow")
    with site.started(*arguments) as process:
        assert reached.wait(240)
        resource.prlimit(
            driver(process), resource.RLIMIT_FSIZE, (0, 0)
        )  # from now on no write of the driver's succeeds
        release.set()
        full = finished(process)
    assert (full.returncode, full.stderr.splitlines()[-1][:17]) == (2, "Error: cannot use"), full.stderr

    assert site.run(*arguments).returncode == 1
    assert (site.statuses(), site.recipients()) == ({quick: "unchanged", slow: "scanned"}, {slow: "bob"})
    assert not left_by_ray.exists()
    assert not list(site.cache.rglob("*.busy"))


@with_and_without_ray
def test_killed_workers_lose_nothing(site, server, leak, engine):
    leak.commit({f"F{seed}.java": filler(seed, 1_100_000) for seed in range(4)})
    url = server.add("acme/app", leak.bare)
    with site.started(*site.listing(url), *engine) as process:
        for title in ("ray::read", "ray::Cloner") if engine else ():
            victims = eventually(lambda title=title: [p for p, t in site.processes().items() if title in t], 240)
            os.kill(victims[0], signal.SIGKILL)
        if not engine:
            eventually(lambda: len(plain_workers(site)) > 2, 240)
            launcher, network, parser, *_ = sorted(plain_workers(site))
            for victim in parser, network, launcher:
                os.kill(victim, signal.SIGKILL)
        done = finished(process)
    assert (done.returncode, site.statuses(), site.recipients()) == (1, {url: "scanned"}, {url: "bob"})
    assert "6 Java files with 44,061 functions" in done.stdout


@pytest.mark.parametrize("victim", ["raylet", "gcs_server"])
def test_the_death_of_ray_itself_is_fatal_and_no_finding(site, server, clean, victim):
    reached, release = hold_packs(server, "slow")
    with site.started(*site.listing(server.add("acme/slow", clean.bare)), *RAY) as process:
        assert reached.wait(240)
        [pid] = [pid for pid, title in site.processes().items() if re.match(rf"\S*/{victim}\b", title)]
        os.kill(pid, signal.SIGKILL)
        done = finished(process)
    release.set()
    for pid in site.processes():
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    shutil.rmtree((site.cache / "running-ray").readlink(), ignore_errors=True)
    assert (done.returncode, done.stderr) == (2, f"Error: Ray's {victim} died: the same command carries on\n")


_HANGING_PARSER = """
import sys, time
if any("default_worker" in argument or argument == "jobs.scan.local.launcher" for argument in sys.orig_argv):
    import faulthandler, model.reading.passages
    analyse, arm = model.reading.passages.analyse, faulthandler.dump_traceback_later
    watchdog = {}
    faulthandler.dump_traceback_later = lambda seconds, **options: watchdog.update(options)

    def hang(source, *options):
        if b"Hangs" in source:
            arm(0.01, **watchdog)  # as if the time had passed
            time.sleep(600)
        return analyse(source, *options)

    model.reading.passages.analyse = hang
"""


@with_and_without_ray
def test_a_file_that_hangs_its_worker_is_named_and_the_rest_of_its_batch_is_read(site, leak, engine):
    patch(site, _HANGING_PARSER)
    leak.commit({"A.java": java("Hangs")})
    done = site.run(*site.listing(leak.bare), *engine)
    assert (site.statuses(), site.recipients()) == ({str(leak.bare): "partial"}, {str(leak.bare): "bob"})
    assert done.stderr == f"partial: {leak.bare}: A.java: its worker died, or passed the limit of 120 s\n"


_UNUSABLE_GPU = """
import sys
if any("default_worker" in argument for argument in sys.orig_argv):
    import jobs.scan.steps as remote
    load = remote._extractor

    def with_a_gpu_in_sight(method, device):
        import torch
        torch.cuda.is_available, torch.cuda.device_count = lambda: True, lambda: 1
        return load(method, device)

    remote._extractor = with_a_gpu_in_sight
else:
    import jobs.scan.ray.session as session
    options = session._local_options
    session._local_options = lambda *given: options(*given) | {"num_gpus": 1}
"""


def test_the_cpus_take_over_from_a_gpu_that_cannot_be_used(site, leak):
    patch(site, _UNUSABLE_GPU)
    insisting = site.run(*site.listing(leak.bare), "--device", "cuda")
    assert insisting.returncode == 2
    assert re.fullmatch(r"Error: the GPU cannot be used \(.*\): use --device cpu\n", insisting.stderr)
    done = site.run(*site.listing(leak.bare), *RAY)
    assert (site.statuses(), site.recipients()) == ({str(leak.bare): "scanned"}, {str(leak.bare): "bob"})
    assert re.fullmatch(r"Warning: the GPU cannot be used \(.*\), so the CPUs take over.\n", done.stderr)


_OUTGROWN_AT_ONCE = """
import sys
if "run" in sys.orig_argv:
    import jobs.scan.workers
    jobs.scan.workers.SMALL_SCAN_PARSING_SECONDS = -1
"""


def test_ray_takes_over_a_scan_that_turns_out_to_be_large(site, server, leak, clean):
    patch(site, _OUTGROWN_AT_ONCE)
    first, later = server.add("acme/first", clean.bare), server.add("acme/later", leak.bare)
    _, release = hold_packs(server, "later")
    with site.started(*site.listing(first, later)) as process:
        eventually(lambda: first in site.statuses() and not plain_workers(site), 240)
        assert descendant(process.pid, "raylet")
        release.set()
        done = finished(process)
    assert (done.returncode, done.stderr) == (1, "")
    assert (site.statuses(), site.recipients()) == ({first: "scanned", later: "scanned"}, {later: "bob"})
    eventually(lambda: not site.processes())


def test_a_scan_whose_network_cannot_run_calls_nothing_clean(site, leak):
    patch(site, "import sys; sys.modules['torch'] = None")
    done = site.run(*site.listing(leak.bare))
    assert done.returncode == 3
    assert "reading it failed with ModuleNotFoundError" in done.stderr


def test_open_files_and_memory_stay_flat_over_many_repositories(site, tmp_path):
    count, samples = 300, []
    template = Repo(tmp_path / "template", {"App.java": java("App")})
    for number in range(count):
        shutil.copytree(template.path, tmp_path / f"r{number}")
        (tmp_path / f"r{number}" / "Own.java").write_bytes(filler(number, 5000))
    with site.started(*site.listing(*(tmp_path / f"r{number}" for number in range(count)))) as process:
        for done in (40, 240):
            eventually(lambda done=done: len(site.statuses()) >= done, 240)
            pages = int(Path(f"/proc/{driver(process)}/statm").read_text().split()[1])
            samples.append((len(list(Path(f"/proc/{driver(process)}/fd").iterdir())), pages))
        assert finished(process).returncode == 0
    (files, pages), (later_files, later_pages) = samples
    assert later_files < files + 60
    assert later_pages < pages * 1.2
    assert list(site.statuses().values()) == ["scanned"] * count


def test_a_dry_run_prints_the_selection_and_needs_no_registry(site, server):
    for name in ("acme/api", "acme/API-old", "acme/web", "tools/api"):
        server.add(name, None)
    site.database.unlink()
    selection = ("--org", "acme", "--org", "tools", "--include", "api*", "--exclude", "acme/*-OLD")
    done = site.run(*site.listing("acme/api"), *selection, "--dry-run")
    assert (done.returncode, done.stdout) == (0, "acme/api\ntools/api\n")
    assert not site.cache.exists()
    assert (
        site.run(*site.listing("/no/such/folder"), "--dry-run").stderr == "Warning: /no/such/folder does not exist.\n"
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--db", "none.db"), "no registry at .*none.db"),
        (("--repos", "none.txt"), "cannot read the list none.txt"),
        (("--org", "nobody"), "no organisation or user 'nobody'"),
        (("--include", "nothing"), "'nothing' matches none of 1 listed"),
        (("--github-url", "http://me:s3cret@{dead}"), "put the token in GITHUB_TOKEN$"),
        (("--ray-address", "{dead}"), "no Ray cluster answers at 127.0.0.1"),
        (("--cache-dir", "/dev/null/cache"), "cannot use the cache"),
    ],
)
def test_a_wrong_call_gets_one_line_and_exit_2(site, dead, clean, arguments, message):
    done = site.run(*site.listing(clean.path), *(argument.format(dead=dead) for argument in arguments))
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert re.search(message, done.stderr)
    assert site.statuses() == {}
