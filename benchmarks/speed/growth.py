"""What ten times the history, archives or class files costs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from math import ceil
from pathlib import Path

from benchmarks.speed.bench import Bench, Task
from benchmarks.speed.figures import Figure
from benchmarks.speed.histories import NO_HISTORIES, borrowing, repositories
from benchmarks.speed.jars import distinct_jars, folder_of, loose_classes
from benchmarks.speed.other_inputs import Scanner, git, screened_megabytes

_ABOUT = 1.1  # allows for the noise between runs


def tenfold(bench: Bench) -> Iterator[Figure]:
    """Each input is one entry, since a scan holds the list of an entry's files in memory."""
    scanner = replace(Scanner.of(bench), closely=True)
    if paths := repositories():
        parts = (joined_histories(bench.new_folder(), paths, share) for share in (0.1, 1))
        yield from _compare(bench, "One history", *(scanner.scanning(bench, [part], "--quick") for part in parts))
    else:
        yield Figure("Growth of a history", None, NO_HISTORIES)
    jars = distinct_jars()
    folders = folder_of(bench, jars[::10]), folder_of(bench, jars)
    yield from _compare(bench, "Jars", *(scanner.scanning(bench, [folder]) for folder in folders))
    classes = loose_classes(bench)
    samples = bench.sample(classes.sources[::10]), classes
    yield from _compare(bench, "Class files", *(scanner.scanning(bench, [each.repository]) for each in samples))


def joined_histories(folder: Path, paths: Sequence[Path], share: float) -> Path:
    """One long history, made of the oldest commits of each repository: those that hold this share of its objects."""
    heads = []
    for path in paths:
        # Each commit with its parents, and then each object that is new in it.
        order = ["--date-order", "--reverse", "--parents", "--objects", "--in-commit-order", "--missing=allow-any"]
        objects = git(path, "rev-list", "--all", *order, "--no-object-names").splitlines()
        all_commits = set(git(path, "rev-list", "--all").split())
        lines = (line.split() for line in objects[: ceil(share * len(objects))])
        commits = {id_: parents for id_, *parents in lines if id_ in all_commits}
        heads += sorted(commits.keys() - chain.from_iterable(commits.values()))
    return borrowing(folder, paths, list(dict.fromkeys(heads)))


def _compare(bench: Bench, name: str, *tasks: Task) -> Iterator[Figure]:
    small, large = bench.medians(*tasks)
    sizes = screened_megabytes(small), screened_megabytes(large)
    label = f"{name}, {sizes[1]:,.0f} MB / {sizes[0]:,.0f} MB"
    yield Figure(f"{label}: CPU", large.cpu_seconds / small.cpu_seconds, most=round(_ABOUT * sizes[1] / sizes[0], 1))
    peaks = f"{large.peak_bytes / 1e6:.0f} MB / {small.peak_bytes / 1e6:.0f} MB"
    yield Figure(f"{label}: peak memory, {peaks}", large.peak_bytes / small.peak_bytes, most=_ABOUT)
