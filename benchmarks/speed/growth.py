"""What ten times the history, archives or class files costs."""

from collections.abc import Iterator

from benchmarks.speed.bench import Bench, Task
from benchmarks.speed.figures import Figure
from benchmarks.speed.histories import NO_HISTORIES, one_branch, repositories
from benchmarks.speed.jars import distinct_jars, loose_classes, scanning_jars
from benchmarks.speed.other_inputs import Scanner, git, screened_megabytes

_ABOUT = 1.1  # allows for the noise between runs


def tenfold(bench: Bench) -> Iterator[Figure]:
    """Each input is one entry, since a scan holds the list of an entry's files in memory."""
    scanner = Scanner.of(bench)
    if paths := repositories():
        longest = max(paths, key=lambda path: int(git(path, "rev-list", "--count", "HEAD")))
        commits = git(longest, "rev-list", "--date-order", "--reverse", "HEAD").split()
        parts = (one_branch(bench, longest, commit) for commit in (commits[len(commits) // 10], commits[-1]))
        yield from _compare(bench, "One history", *(scanner.scanning(bench, [part], "--quick") for part in parts))
    else:
        yield Figure("Growth of a history", None, NO_HISTORIES)
    jars = distinct_jars()
    yield from _compare(bench, "Jars", scanning_jars(bench, jars[::10]), scanning_jars(bench, jars))
    classes = loose_classes(bench)
    samples = bench.sample(classes.sources[::10]), classes
    yield from _compare(bench, "Class files", *(scanner.scanning(bench, [each.repository]) for each in samples))


def _compare(bench: Bench, name: str, *tasks: Task) -> Iterator[Figure]:
    small, large = bench.medians(*tasks)
    sizes = screened_megabytes(small), screened_megabytes(large)
    label = f"{name}, {sizes[1]:,.0f} MB / {sizes[0]:,.0f} MB"
    yield Figure(f"{label}: CPU", large.cpu_seconds / small.cpu_seconds, most=round(_ABOUT * sizes[1] / sizes[0], 1))
    peaks = f"{large.peak_bytes / 1e9:.2f} GB / {small.peak_bytes / 1e9:.2f} GB"
    yield Figure(f"{label}: peak memory, {peaks}", large.peak_bytes / small.peak_bytes, most=_ABOUT)
