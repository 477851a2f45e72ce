"""Real jars and their class files, beside inflating them with `zipfile`."""

import hashlib
import shutil
import time
import zipfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import click

from benchmarks.process_tree import Cost
from benchmarks.speed.bench import Bench, Sample, Task
from benchmarks.speed.figures import Figure
from benchmarks.speed.inputs import Source, megabytes, take
from benchmarks.speed.other_inputs import MOST_GIGABYTES, Scanner, given
from model.java.classfile import is_class_file
from model.reading.compiled import read_compiled

_DEBIAN_JARS = Path("/usr/share/java")
_CLASS_BYTES = 300_000_000
_ONE_CLASS_READ_IN = 20


def archives(bench: Bench) -> Iterator[Figure]:
    jars = distinct_jars()
    floor, scan = bench.medians(
        _timed(lambda: _inflate(jars)), Scanner.of(bench).scanning(bench, [folder_of(bench, jars)])
    )
    label = f"{len(jars):,} jars of {sum(jar.stat().st_size for jar in jars) / 1e6:,.0f} MB"
    yield Figure(f"{label}: `zipfile`, CPU", floor.cpu_seconds, "s")
    yield Figure(f"{label}: scan, wall", scan.wall_seconds, "s")
    yield Figure(f"{label}: scan / `zipfile`, CPU", scan.cpu_seconds / floor.cpu_seconds, most=4)
    yield Figure(f"{label}: scan, peak memory", scan.peak_bytes / 1e9, "GB", most=MOST_GIGABYTES)


def class_files(bench: Bench) -> Iterator[Figure]:
    """A scan of loose class files, which the screen keeps out, and the reading of those that it would let through."""
    sample = loose_classes(bench)
    some = sample.sources[::_ONE_CLASS_READ_IN]
    reading = _timed(lambda: [read_compiled(content) for _, content in some])
    scan, read = bench.medians(Scanner.of(bench).scanning(bench, [sample.repository]), reading)
    label = f"{len(sample.sources):,} class files of {sample}"
    yield Figure(f"{label}: scan, wall", scan.wall_seconds, "s")
    yield Figure(f"{label}: scan, CPU", scan.cpu_seconds, "s")
    yield Figure(f"{label}: scan, peak memory", scan.peak_bytes / 1e9, "GB", most=MOST_GIGABYTES)
    yield Figure("Reading class files that pass the screen, on one core", megabytes(some) / read.cpu_seconds, "MB/s")


def distinct_jars() -> list[Path]:
    """Each content once, in the order of its hash, so that any part of the list is a random one."""
    folder = given("jars") or _DEBIAN_JARS
    jars = {
        hashlib.sha256(path.read_bytes()).digest(): path for path in folder.rglob("*.jar") if zipfile.is_zipfile(path)
    }
    if not jars:
        raise click.UsageError(f"{folder} holds no jar: name another with --jars")
    return [path for _, path in sorted(jars.items())]


def folder_of(bench: Bench, jars: Sequence[Path]) -> Path:
    folder = bench.new_folder()
    for number, jar in enumerate(jars):
        shutil.copy(jar, folder / f"{number}-{jar.name}")
    return folder


def loose_classes(bench: Bench) -> Sample:
    return bench.sample(take(_distinct_classes(), bench.scaled(_CLASS_BYTES)))


def _distinct_classes() -> Iterator[Source]:
    seen: set[bytes] = set()
    for number, jar in enumerate(distinct_jars()):
        for name, content in _members(jar):
            if is_class_file(content) and content not in seen:
                seen.add(content)
                yield f"{number}/{name}".replace("$", "__"), content


def _members(jar: Path) -> Iterator[Source]:
    with zipfile.ZipFile(jar) as archive:
        yield from ((member.filename, archive.read(member)) for member in archive.infolist())


def _inflate(jars: Sequence[Path]) -> int:
    return sum(len(content) for jar in jars for _, content in _members(jar))


def _timed(action: Callable[[], object]) -> Task:
    def task() -> Cost:
        start = time.process_time()
        action()
        seconds = time.process_time() - start
        return Cost(0, "", seconds, seconds, 0, 0)

    return task
