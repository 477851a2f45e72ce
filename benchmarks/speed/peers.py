"""Clone detectors on the same files and cores. Each compares the files with one another."""

import shutil
import signal
import sys
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import click

from benchmarks.process_tree import Cost, measure
from benchmarks.speed.bench import Bench, Sample, parsing
from benchmarks.speed.figures import Figure
from model.java.source import MAX_FILE_BYTES

Targets = Mapping[tuple[str, ...], float | None]

_COPYDETECT_SHARE = 0.005  # it compares every pair of files
# Its command would also draw a report with a chart for each pair.
_COPYDETECT = """
import sys
from copydetect import CopyDetector
CopyDetector(test_dirs=[sys.argv[1]], extensions=["java"], silent=True, autoopen=False).run()
"""
_PMD_FOUND_CLONES, _PMD_SKIPPED_FILES = 4, 5
# For each set of options, the least ratio of jscpd's time to the scan's.
_OVER_JSCPD: Targets = {(): 4, ("--quick",): 15}
_NEAR_JSCPD: Targets = {(): 0.8}
_MISSING = "it needs the `bench` extra"


class _PeerError(click.ClickException):
    pass


def jscpd(bench: Bench) -> Iterator[Figure]:
    program = Path(sys.executable).with_name("jscpd")
    if not program.exists():
        yield Figure("jscpd", None, _MISSING)
        return
    options = ["--ignore-identifiers", "--silent", "--no-gitignore", f"--max-size={MAX_FILE_BYTES}"]
    for sample in (bench.large, bench.tenth):
        command: list[str | Path] = [program, sample.folder, *options]
        yield from _compare(bench, "jscpd", sample, command, _OVER_JSCPD if sample is bench.large else _NEAR_JSCPD)


def copydetect(bench: Bench) -> Iterator[Figure]:
    if not Path(sys.executable).with_name("copydetect").exists():
        yield Figure("copydetect", None, _MISSING)
        return
    sample = bench.share(_COPYDETECT_SHARE)
    cost, parse = bench.medians(
        lambda: _run(bench, [sys.executable, "-c", _COPYDETECT, sample.folder]), parsing(sample)
    )
    yield Figure(f"{sample}: copydetect, wall", cost.wall_seconds, "s")
    yield Figure(f"{sample}: copydetect / bare parse, CPU", cost.cpu_seconds / parse.cpu_seconds)


def pmd(bench: Bench) -> Iterator[Figure]:
    if not shutil.which("pmd"):
        yield Figure("PMD CPD", None, "`pmd` is not on the PATH")
        return
    options = ["--language=java", "--minimum-tokens=100", "--ignore-identifiers"]
    command: list[str | Path] = ["pmd", "cpd", *options, "--dir", bench.tenth.folder]
    try:
        yield from _compare(
            bench, "PMD CPD", bench.tenth, command, {(): None}, accept=(0, _PMD_FOUND_CLONES, _PMD_SKIPPED_FILES)
        )
    except _PeerError:  # it crashes on some real files
        yield Figure("PMD CPD", None, "it failed on this input")


def _compare(
    bench: Bench,
    name: str,
    sample: Sample,
    command: Sequence[str | Path],
    targets: Targets,
    accept: Collection[int] = (0,),
) -> Iterator[Figure]:
    scans = [bench.scanning(sample, *options) for options in targets]
    cost, *ours = bench.medians(lambda: _run(bench, command, (*accept, -signal.SIGKILL)), *scans)
    if cost.returncode == -signal.SIGKILL:  # the whole would have taken longer, so the ratio is a lower bound
        name += " until it ran out of memory"
    yield Figure(f"{sample}: {name}, wall", cost.wall_seconds, "s")
    yield Figure(f"{sample}: {name}, peak memory", cost.peak_bytes / 1e9, "GB")
    for (options, least), scan in zip(targets.items(), ours, strict=True):
        label = " ".join(["scan", *options])
        yield Figure(f"{sample}: {label}, wall", scan.wall_seconds, "s")
        yield Figure(f"{sample}: {label}, CPU", scan.cpu_seconds, "s")
        yield Figure(f"{sample}: {label}, peak memory", scan.peak_bytes / 1e9, "GB", most=2)
        yield Figure(f"{sample}: {name} / {label}, wall", cost.wall_seconds / scan.wall_seconds, least=least)


def _run(bench: Bench, command: Sequence[str | Path], accept: Collection[int] = (0,)) -> Cost:
    # Should memory run out before the cap is reached, the kernel takes this process first.
    cost = measure(["choom", "-n", "1000", "--", *command], max_bytes=bench.peer_bytes)
    if cost.returncode not in accept:
        raise _PeerError(f"{command[0]} exited {cost.returncode}:\n{cost.output[-2000:]}")
    return cost
