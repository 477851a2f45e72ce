"""Scans many repositories at once. Each has a thread, and the calling thread alone writes the registry."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

import filelock

from jobs.scan.code import code_digest
from jobs.scan.local.process import Process
from jobs.scan.method import ReadingMethod
from jobs.scan.repository import Detector, OnBatch, Scan, scan_repository
from jobs.scan.screening import ScreeningMethod
from jobs.scan.settings import ScanSettings
from jobs.scan.store import Store
from jobs.scan.work import Workers
from jobs.scan.workers import MAX_REPOSITORIES, ScanWorkers
from jobs.sources.entry import Entry
from jobs.sources.listing import SCREEN_BATCH_BYTES, SENT_SCREEN_BATCH_BYTES
from model.errors import ScannerError
from registry.db.database import Registry
from registry.findings.results import RepoResult, RepoState, Status
from registry.findings.runs import record_result, repo_states
from registry.marks.catalogue import Catalogue
from registry.match.matcher import Matcher


@dataclass(frozen=True)
class Job:
    _scan: Scan
    _workers: ScanWorkers
    _threads: ThreadPoolExecutor

    def run(self, entries: Sequence[Entry], registry: Registry, run: int) -> Iterator[RepoResult]:
        """Scan the entries, and yield each result once it is recorded. Call it from the main thread."""
        states = repo_states(registry)
        waiting = iter(entries)
        running: set[Future[Any]] = set()
        while True:
            for entry in islice(waiting, max(self._workers.repositories_at_once - len(running), 0)):
                running.add(self._threads.submit(self._scan_or_fail, entry, states))
            if not running:
                return
            start_request: set[Future[Any]] = set() if self._workers.ray_started else {self._workers.ray_wanted}
            done, _ = wait(running | start_request, return_when=FIRST_COMPLETED)
            for future in done - start_request:
                running.remove(future)
                result = future.result()
                record_result(registry, run, result)
                yield result
            if done & start_request:
                self._workers.start_ray()

    def _scan_or_fail(self, entry: Entry, states: Mapping[str, RepoState]) -> RepoResult:
        try:
            return scan_repository(entry, states.get(entry.key), self._scan)
        except (ScannerError, CancelledError):
            raise
        except Exception as error:  # whatever a repository holds, the others must still be scanned
            cause = str(error).strip().rpartition("\n")[2][:300]
            return RepoResult(entry.key, entry.name, Status.FAILED, f"unexpected {type(error).__name__}: {cause}")


@contextmanager
def open_job(
    catalogue: Catalogue,
    settings: ScanSettings,
    entries: int,
    network: Process,
    on_screened: OnBatch,
    on_parsed: OnBatch,
) -> Iterator[Job]:
    """Lock the cache and prepare a scan of this many entries. `network` runs the network, unless Ray does."""
    with ExitStack() as stack:
        stack.enter_context(_locked(settings.cache))
        store = Store(settings.cache / "readings.sqlite")
        stack.callback(store.close)
        threads = ThreadPoolExecutor(MAX_REPOSITORIES, "repository")
        stack.callback(threads.shutdown, wait=False, cancel_futures=True)  # after Ctrl-C, some may wait for a clone
        workers = ScanWorkers(settings, entries, network)
        stack.callback(workers.close)
        scan = replace(scan_of(catalogue, settings, workers, store), on_screened=on_screened, on_parsed=on_parsed)
        workers.needed.add_done_callback(lambda _: [threads.submit(each.matcher) for each in scan.detectors])
        yield Job(scan, workers, threads)
        store.trim(settings.reading_bytes)


def scan_of(catalogue: Catalogue, settings: ScanSettings, workers: Workers, store: Store) -> Scan:
    detectors, digest = detectors_of(catalogue)
    screening, depth = ScreeningMethod(catalogue.screens), settings.depth
    digest = hashlib.sha256(f"{digest} {screening.key.hex()} {depth}".encode()).hexdigest()
    limits = settings.time_limit, SENT_SCREEN_BATCH_BYTES if settings.ray_address else SCREEN_BATCH_BYTES
    return Scan(detectors, digest, screening, depth, catalogue.accepted, workers, store, *limits)


def detectors_of(catalogue: Catalogue) -> tuple[list[Detector], str]:
    """Return a detector for each extractor, and a digest of the data and code that decide their findings."""
    count = len(catalogue.extractors)
    detectors = [
        Detector(ReadingMethod(each.weights, each.parameters), partial(Matcher, each.marks, each.releases, count))
        for each in catalogue.extractors
    ]
    # What was scanned under other rules for listing or matching is not `unchanged`.
    rules = code_digest(__name__)
    parts = [catalogue.digest, version("scanner"), rules, *(detector.method.key.hex() for detector in detectors)]
    return detectors, hashlib.sha256(" ".join(parts).encode()).hexdigest()


@contextmanager
def _locked(cache: Path) -> Iterator[None]:
    try:
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        held = filelock.FileLock(cache / "run.lock").acquire(0)
    except filelock.Timeout:
        raise ScannerError(f"another scan is using {cache}: wait for it, or give another --cache-dir") from None
    except OSError as error:
        raise ScannerError(f"cannot use the cache {cache}: {error.strerror}; give another --cache-dir") from None
    with held:
        yield
