"""Where a scan's CPU time goes. The steps of a scan run once more, one after another in this process."""

import resource
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import cast

from benchmarks.speed.bench import Bench, parsing
from benchmarks.speed.figures import Figure
from jobs.scan.job import detectors_of
from jobs.scan.store import Store
from jobs.sources.cache import Cache
from jobs.sources.entry import Entry
from model.java.source import UnreadableError
from model.reading.analysis import analyse
from model.reading.extractor import Extractor
from model.reading.readings import Reading, Unread, collector_paused
from registry.db.database import open_registry
from registry.marks.catalogue import load_catalogue
from registry.match.types import ScannedFile

_GIT, _PARSE, _WALK, _PREPARE = "git", "parsing", "scopes and anchors", "fingerprints and graphs"
_NETWORK, _STORE, _MATCH = "the network", "storing", "matching"


class _Clock:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = defaultdict(float)

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        start = _cpu_seconds()
        yield
        self.seconds[name] += _cpu_seconds() - start


def by_stage(bench: Bench) -> Iterator[Figure]:
    seconds = _run(bench)
    costs = bench.medians(parsing(bench.large), bench.scanning(bench.large), bench.scanning(bench.small))
    parse, whole, start_up = (cost.cpu_seconds for cost in costs)
    seconds |= {_PARSE: parse, _WALK: seconds[_WALK] - parse, _PREPARE: seconds[_PREPARE] - seconds[_WALK]}
    seconds["start-up"] = start_up
    for name in ("start-up", _GIT, _PARSE, _WALK, _PREPARE, _NETWORK, _STORE, _MATCH):
        yield Figure(f"{bench.large}: {name}, CPU", seconds[name], "s")
    yield Figure(f"{bench.large}: the rest, CPU", whole - sum(seconds.values()), "s")


def _run(bench: Bench) -> dict[str, float]:
    with open_registry(bench.registry) as registry:
        [detector], _ = detectors_of(load_catalogue(registry))
    method, folder, clock = detector.method, bench.new_folder(), _Clock()
    extractor = Extractor(method.weights, "cpu")
    outcomes: dict[str, Reading | Unread] = {}
    entry = Entry.of_path(bench.large.repository)
    with Cache(folder).open(entry) as repository, closing(Store(folder / "readings.sqlite")) as store:
        with clock.stage(_GIT):
            listing = repository.listing()
        for blobs in listing.in_batches(listing.sizes):
            with clock.stage(_GIT):
                sources = cast(list[bytes], repository.read(blobs))
            with clock.stage(_WALK), collector_paused():
                for source in sources:
                    with suppress(UnreadableError):
                        analyse(source, seen=())
            with clock.stage(_PREPARE):
                prepared = method.prepare(sources)
            with clock.stage(_NETWORK):
                new = dict(zip(blobs, prepared.finish(extractor.symbols(prepared.graphs)), strict=True))
            with clock.stage(_STORE):
                store.put(method, new)
            outcomes |= new
    with clock.stage(_MATCH):
        read = ((file.path, outcomes[file.blob]) for file in listing.files)
        detector.match([ScannedFile(path, outcome) for path, outcome in read if isinstance(outcome, Reading)])
    return clock.seconds


def _cpu_seconds() -> float:
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
