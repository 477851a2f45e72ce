"""Default scans of real repositories against a real registry, in this process and without Ray."""

from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.detection.works import Work
from benchmarks.forms.repositories import Commits, make_repository
from jobs.scan.job import scan_of
from jobs.scan.outcomes import BatchResult
from jobs.scan.repository import scan_repository
from jobs.scan.screening import ScreeningMethod
from jobs.scan.settings import ScanSettings
from jobs.scan.store import AnyMethod, Store
from jobs.sources.cache import DEFAULT_SECONDS, Cache
from jobs.sources.entry import Entry
from jobs.sources.members import InMemory
from jobs.sources.repository import Repository
from model.features.formats import WEIGHTED
from model.reading.screen_data import screen_data
from registry.db.database import open_registry
from registry.findings.results import RepoResult
from registry.marks.catalogue import load_catalogue
from registry.marks.deliveries import Copy, Edition, Marking, record_deliveries
from registry.match.first_names import naming_of
from registry.match.types import Mark


class DefaultScans:
    """Registers the works in an empty folder, and is its own `Workers`."""

    def __init__(self, works: Sequence[Work], folder: Path, store: Store) -> None:
        self._extractor, self._cache = works[0].embedder.extractor, Cache(folder / "cache")
        self.sizes = Counter[str]()  # the files and bytes that were screened and extracted
        with open_registry(str(folder / "registry.db"), create=True) as registry:
            for work in works:
                name, files = work.project.name, work.files.values()
                naming, screen = naming_of([f.reading for f in files]), screen_data(f.text for f in files)
                edition = Edition("1", name, work.release.data, sorted(work.files), naming, screen=screen)
                copies = [Copy(f"recipient {mark.id}", mark.key, "", "", 0) for mark in work.marks]
                marking = Marking("owner", name, self._extractor.weights, False, WEIGHTED)
                record_deliveries(registry, marking, edition, copies, "benchmark")
            catalogue = load_catalogue(registry)
        self._marks = {mark.key: mark for mark in catalogue.extractors[0].marks}
        self.names = {self.registered(work.marks[0]).work: work.project.name for work in works}
        scan = scan_of(catalogue, ScanSettings(), self, store)
        self._scan = replace(scan, on_screened=self._counting("screened"), on_parsed=self._counting("extracted"))

    def registered(self, mark: Mark) -> Mark:
        """The mark with the ids that the registry gave it."""
        return self._marks[mark.key]

    def scan(self, path: Path) -> RepoResult:
        """It reuses nothing, so that `sizes` counts all of it."""
        with TemporaryDirectory() as folder, closing(Store(Path(folder, "readings.sqlite"))) as store:
            return scan_repository(Entry.of_path(path), None, replace(self._scan, store=store))

    def scan_commits(self, commits: Commits) -> RepoResult:
        """Like the repositories of one run, these share a store, and several threads may scan at once."""
        with TemporaryDirectory() as folder:
            make_repository(Path(folder), commits)
            return scan_repository(Entry.of_path(Path(folder)), None, self._scan)

    def open(self, entry: Entry, known: str | None) -> Repository | None:
        return self._cache.open_if_changed(entry, known, True, DEFAULT_SECONDS)

    def read(self, source: Repository | InMemory, blobs: Sequence[str], method: AnyMethod) -> Future[BatchResult]:
        if isinstance(method, ScreeningMethod):
            outcomes = method.run(source.read(blobs))
        else:
            prepared = method.prepare(source.read(blobs))
            outcomes = prepared.finish(self._extractor.symbols(prepared.graphs))
        done = Future[BatchResult]()
        done.set_result(BatchResult(outcomes, 0))
        return done

    def _counting(self, step: str) -> Callable[[int, int], None]:
        return lambda files, size: self.sizes.update({f"files {step}": files, f"bytes {step}": size})
