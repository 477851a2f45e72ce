"""`scanner run` as a whole process: on large and small inputs, with more workers, and with a large registry."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from benchmarks.process_tree import Cost
from benchmarks.scale import MARKS, Source
from benchmarks.speed.bench import Bench, parsing
from benchmarks.speed.figures import Figure
from benchmarks.speed.inputs import read_sources
from benchmarks.speed.other_inputs import given
from jobs.cores import usable_cores
from model.features.formats import EVEN
from model.features.release import SourceFile, name_sites, register
from model.network.weights import EXTRACTOR, Weights
from model.reading.extractor import Extractor
from model.reading.readings import Reading
from registry.db.database import open_registry
from registry.marks.deliveries import Copy, Edition, Marking, record_deliveries
from registry.marks.receipts import new_key

_WORKS = 10
_FILES_AT_ONCE = 50


def against_the_parse(bench: Bench) -> Iterator[Figure]:
    for sample in (bench.large, bench.tenth):
        large = sample is bench.large
        parse, scan = bench.medians(parsing(sample), bench.scanning(sample))
        yield Figure(f"{sample}: bare parse, CPU", parse.cpu_seconds, "s")
        yield Figure(f"{sample}: scan, wall", scan.wall_seconds, "s")
        yield Figure(f"{sample}: scan, CPU", scan.cpu_seconds, "s")
        ratio = scan.cpu_seconds / parse.cpu_seconds
        yield Figure(f"{sample}: scan / bare parse, CPU", ratio, most=4 if large else None)
        yield Figure(f"{sample}: scan, peak memory", scan.peak_bytes / 1e9, "GB", most=2)


def small_repository(bench: Bench) -> Iterator[Figure]:
    name, checkout = "One small repository", given("older")
    tasks = [bench.scanning(bench.small), bench.scanning(bench.small, "--workers", str(usable_cores()))]
    if checkout:
        registry = bench.marked(bench.library, MARKS, checkout) / "registry.db"
        tasks.append(bench.scanning(bench.small, registry=registry, checkout=checkout))
    default, on_ray, *first = (cost.wall_seconds for cost in bench.medians(*tasks))
    yield Figure(f"{name}: scan, wall", default, "s")
    yield Figure(f"{name}: scan on Ray, wall", on_ray, "s")
    if first:
        yield Figure(f"{name}: release 0.1.0, wall", first[0], "s")
        yield Figure(f"{name}: scan / release 0.1.0, wall", default / first[0], most=0.5)
    else:
        yield Figure(f"{name}: scan / release 0.1.0, wall", None, "name its checkout with --older", most=0.5)


def workers(bench: Bench) -> Iterator[Figure]:
    """On Ray. Start-up is what the same command takes for one small repository."""
    name = "Two workers / one, speed without start-up"
    if usable_cores() < 2:
        yield Figure(name, None, "it needs two cores", least=1.7)
        return
    tasks = [
        bench.scanning(sample, "--workers", str(count)) for count in (1, 2) for sample in (bench.large, bench.small)
    ]
    one, one_start, two, two_start = (cost.wall_seconds for cost in bench.medians(*tasks))
    for label, whole, start in (("one worker", one, one_start), ("two workers", two, two_start)):
        yield Figure(f"{bench.large}: scan with {label}, wall", whole, "s")
        yield Figure(f"Start-up with {label}, wall", start, "s")
    yield Figure(name, (one - one_start) / (two - two_start), least=1.7)


def large_registry(bench: Bench) -> Iterator[Figure]:
    """The registered files are left out of the scan. What resembles them is still found, and recorded."""
    extractor = Extractor(Weights.load(None, EXTRACTOR), "cpu")
    candidates = read_sources(bench.registered) if bench.registered else bench.large.sources
    files = list(_read_until(bench.scaled(100_000), candidates, extractor))
    path = bench.new_folder() / "large.db"
    marks = _register(path, files, bench.scaled(10_000 // _WORKS), extractor.weights)
    registered = {content for (_, content), _ in files}
    rest = [source for source in bench.large.sources if source[1] not in registered]
    sample = bench.large if len(rest) == len(bench.large.sources) else bench.sample(rest)

    usual, crowded = bench.medians(bench.scanning(sample), bench.scanning(sample, registry=path))
    label = f"{marks:,} marks and {sum(len(reading.functions) for _, reading in files):,} functions"
    yield Figure(f"{sample}: scan with 100 marks, wall", usual.wall_seconds, "s")
    yield Figure(f"{sample}: scan with {label}, wall", crowded.wall_seconds, "s")
    yield Figure("Large registry: peak memory", crowded.peak_bytes / 1e9, "GB")
    yield Figure("Large registry: findings", _findings(crowded))
    yield Figure("Large registry / 100 marks, wall", crowded.wall_seconds / usual.wall_seconds, most=2)


def _read_until(functions: int, sources: Iterable[Source], extractor: Extractor) -> Iterator[tuple[Source, Reading]]:
    waiting = iter(sources)
    while batch := list(islice(waiting, _FILES_AT_ONCE)):
        for source, reading in zip(batch, extractor.read(content for _, content in batch), strict=True):
            if isinstance(reading, Reading):
                yield source, reading
                functions -= len(reading.functions)
                if functions <= 0:
                    return


def _register(path: Path, files: list[tuple[Source, Reading]], recipients: int, weights: Weights) -> int:
    """No copy is written, and every carrier is given a full palette. Returns the number of marks."""
    with open_registry(path, create=True) as registry:
        for work in range(_WORKS):
            part = files[work * len(files) // _WORKS : (work + 1) * len(files) // _WORKS]
            data = register([_with_full_palettes(name, reading) for (name, _), reading in part], EVEN)
            copies = [Copy(f"customer-{number}", new_key(), "", "", 0) for number in range(recipients)]
            marking = Marking("Example", f"work-{work}", weights, False)
            record_deliveries(registry, marking, Edition("1", "", data), copies, "")
    return _WORKS * recipients


def _findings(scan: Cost) -> int:
    return int(re.findall(r"([\d,]+) open finding", scan.output)[0].replace(",", ""))


def _with_full_palettes(path: str, reading: Reading) -> SourceFile:
    sites = name_sites(reading)
    sites["weights"] = reading.variables["tested"][:, None]
    return SourceFile(path, reading, sites)
