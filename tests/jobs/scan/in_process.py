"""The scan of one repository with everything real, but in this process: a worker would import torch for each test."""

from concurrent.futures import Future
from contextlib import closing

from jobs.scan import steps
from jobs.scan.job import scan_of
from jobs.scan.repository import scan_repository
from jobs.scan.screening import ScreeningMethod
from jobs.scan.settings import ScanSettings
from jobs.scan.store import Store
from jobs.sources.cache import Cache
from jobs.sources.entry import Entry
from registry import queries
from registry.db.database import open_registry
from registry.findings.results import Depth
from registry.findings.runs import record_result, repo_states, start_run
from registry.marks.catalogue import load_catalogue
from tests.jobs.scan.marked import deliver


class Scanner:
    """A registry and a cache in one folder. It is its own `Workers`."""

    def __init__(self, folder, recipients=("alice", "bob")):
        self.database = folder / "registry.db"
        self.folder = folder / "cache"
        self.cache = Cache(self.folder)
        self.parsed, self.screened = [], []
        deliver(self.database, *recipients)

    def open(self, entry, known):
        return self.cache.open_if_changed(entry, known, True, 60)

    def read(self, source, blobs, method):
        if isinstance(method, ScreeningMethod):
            self.screened += blobs
            batch = steps.screen(method, source.locate(blobs))
        else:
            self.parsed += blobs
            parsed = steps.parse(method, source.locate(blobs))
            batch = parsed.finish(steps.symbols(method, parsed.prepared.graphs))
        done = Future()
        done.set_result(batch)
        return done

    def scan(self, place, history=False, time_limit=600, quick=False):
        self.parsed, self.screened = [], []
        depth = Depth.QUICK if quick else Depth.HISTORY if history else Depth.DEFAULT
        entry = Entry(place, place) if isinstance(place, str) else Entry.of_path(place)
        with open_registry(self.database) as registry, closing(Store(self.folder / "readings.sqlite")) as store:
            scan = scan_of(load_catalogue(registry), ScanSettings(depth, time_limit=time_limit), self, store)
            result = scan_repository(entry, repo_states(registry).get(entry.key), scan)
            record_result(registry, start_run(registry, "test", "test"), result)
        return result

    def findings(self, current=True):
        with open_registry(self.database) as registry:
            return queries.findings(registry, queries.Filter(current=current))

    def attributed(self, current=True):
        """The paths of each recipient's findings."""
        found = (finding for finding in self.findings(current) if finding["verdict"] == "attributed")
        return {finding["recipient"]: {place["path"] for place in finding["locations"]} for finding in found}
