"""Whole histories: beside a secret scanner, git alone, and release 0.1.0."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from benchmarks.process_tree import Cost, measure
from benchmarks.scale import MARKS, parsed_megabytes
from benchmarks.speed.bench import Bench, Task
from benchmarks.speed.figures import Figure
from benchmarks.speed.other_inputs import MOST_GIGABYTES, Scanner, git, given, screened_megabytes
from scanner.inputs.repo_list import read_list

NO_HISTORIES = "name a list with --histories"

# Kingfisher would otherwise try the secrets that it finds on their servers, and look for a newer version.
_NO_NETWORK = ("unshare", "--map-root-user", "--net", "--")
_OFFLINE = ("--no-validate", "--no-update-check")
_FOUND_SECRETS = 200
_EVERY_OBJECT = (
    'for each; do git -C "$each" cat-file --batch-all-objects --unordered --batch --buffer >/dev/null || exit; done'
)


def repositories() -> list[Path]:
    listed = given("histories")
    entries = list(read_list(listed)) if listed else []
    if not all(entry.local for entry in entries):
        raise click.UsageError("--histories must list local repositories: clone them with `git clone --mirror`")
    return [Path(entry.location) for entry in entries]


def against_kingfisher(bench: Bench) -> Iterator[Figure]:
    if not (paths := repositories()):
        yield Figure("Histories", None, NO_HISTORIES)
        return
    peer = _kingfisher(bench, paths)
    scan, floor, *peers = bench.medians(
        Scanner.of(bench).scanning(bench, paths, "--quick"), _reading(paths), *([peer] if peer else [])
    )
    label = f"{screened_megabytes(scan) / 1000:.3g} GB of history"
    yield Figure(f"{label}: git alone, CPU", floor.cpu_seconds, "s")
    yield Figure(f"{label}: `--quick`, wall", scan.wall_seconds, "s")
    yield Figure(f"{label}: `--quick`, CPU", scan.cpu_seconds, "s")
    yield Figure(f"{label}: `--quick`, peak memory", scan.peak_bytes / 1e9, "GB", most=MOST_GIGABYTES)
    for cost in peers:
        read = re.findall(r"Bytes Scanned\.*: (.*)", cost.output)[-1]
        yield Figure(f"{label}: Kingfisher (it counts {read}), wall", cost.wall_seconds, "s")
        yield Figure(f"{label}: Kingfisher, CPU", cost.cpu_seconds, "s")
        yield Figure(f"{label}: Kingfisher, peak memory", cost.peak_bytes / 1e9, "GB")
        yield Figure(f"{label}: Kingfisher / `--quick`, wall", cost.wall_seconds / scan.wall_seconds, least=1)
    if not peers:
        yield Figure("Kingfisher", None, "it needs the `bench` extra, and leave to run `unshare --net`", least=1)


def main_branches(bench: Bench) -> Iterator[Figure]:
    """Release 0.1.0 is run only once, since it is slow."""
    paths = [borrowing(bench.new_folder(), [path], [git(path, "rev-parse", "HEAD")]) for path in repositories()]
    if not paths:
        yield Figure("Main branches", None, NO_HISTORIES)
        return
    [scan] = bench.medians(Scanner.of(bench).scanning(bench, paths))
    label = f"Main branches, {screened_megabytes(scan):,.0f} MB screened and {parsed_megabytes(scan):,.0f} MB extracted"
    yield Figure(f"{label}: default scan, wall", scan.wall_seconds, "s")
    yield Figure("Main branches: default scan, CPU", scan.cpu_seconds, "s")
    yield Figure("Main branches: default scan, peak memory", scan.peak_bytes / 1e9, "GB", most=MOST_GIGABYTES)
    name = "Main branches: release 0.1.0's `--history`"
    if not (checkout := given("older")):
        yield Figure(name, None, "name its checkout with --older", least=4)
        return
    older = _older_scanner(bench, checkout).scanning(bench, paths, "--history")()
    yield Figure(f"{name} ({parsed_megabytes(older):,.0f} MB extracted, one run), wall", older.wall_seconds, "s")
    yield Figure(f"{name} / default scan, wall", older.wall_seconds / scan.wall_seconds, least=4)


def borrowing(folder: Path, lenders: Sequence[Path], commits: Sequence[str]) -> Path:
    """Make a repository that borrows others' objects. It has a branch at the first commit, and tags at the rest."""
    git(folder, "init", "--bare", "--template=", "--initial-branch=main")
    stores = (git(lender, "rev-parse", "--path-format=absolute", "--git-path", "objects") for lender in lenders)
    (folder / "objects" / "info" / "alternates").write_text("".join(f"{store}\n" for store in stores))
    (folder / "packed-refs").write_text("".join(f"{commit} refs/tags/{commit}\n" for commit in commits[1:]))
    git(folder, "update-ref", "refs/heads/main", commits[0])
    return folder


def _reading(paths: Sequence[Path]) -> Task:
    return lambda: _succeeded(measure(["sh", "-c", _EVERY_OBJECT, "sh", *paths]))


def _kingfisher(bench: Bench, paths: Sequence[Path]) -> Task | None:
    """Its rules are compiled beforehand, so that only its scan is timed."""
    program = shutil.which("kingfisher", path=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))
    if not program or not shutil.which(_NO_NETWORK[0]) or measure([*_NO_NETWORK, "true"]).returncode:
        return None
    home = str(bench.new_folder())

    def scan(*inputs: Path) -> Cost:
        cost = measure([*_NO_NETWORK, program, "scan", *_OFFLINE, *inputs], {"HOME": home, "XDG_CACHE_HOME": home})
        return cost if cost.returncode == _FOUND_SECRETS else _succeeded(cost)

    scan(bench.library.folder)
    return lambda: scan(*paths)


def _older_scanner(bench: Bench, checkout: Path) -> Scanner:
    """It runs on this environment's libraries, with marks that it made itself."""
    command = ["env", f"PYTHONPATH={checkout}", sys.executable, "-P", "-c", "from scanner.cli import main; main()"]
    folder = bench.new_folder()
    (folder / "recipients.csv").write_text("name\n" + "".join(f"customer-{number}\n" for number in range(MARKS)))
    names = ["--owner", "Example", "--work", "library", "--recipients", "recipients.csv"]
    embed = ["embed", str(checkout / "examples" / "library"), *names, "--out", "copies", "--db", "registry.db"]
    subprocess.run([*command, *embed], cwd=folder, check=True, capture_output=True)
    return Scanner(command, folder / "registry.db")


def _succeeded(cost: Cost) -> Cost:
    if cost.returncode:
        raise click.ClickException(f"a command exited {cost.returncode}:\n{cost.output[-2000:]}")
    return cost
