"""A scan's workers: plain processes while it is small, and Ray's beyond that. Each starts only when it is needed."""

from collections.abc import Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from jobs.cores import usable_cores
from jobs.scan.environment import TOKENS, changed_environment
from jobs.scan.local.pool import Pool
from jobs.scan.local.process import Process
from jobs.scan.outcomes import BatchResult
from jobs.scan.ray.session import prepare_environment, ray_session
from jobs.scan.settings import ScanSettings
from jobs.scan.store import AnyMethod
from jobs.sources.cache import Cache
from jobs.sources.entry import MAX_ADDRESS_BYTES, Entry
from jobs.sources.git.command import RepositoryError
from jobs.sources.members import InMemory
from jobs.sources.repository import Repository

if TYPE_CHECKING:
    from jobs.scan.ray.cluster import Cluster

MAX_REPOSITORIES = 128  # each takes a thread of the driver, as does each batch; both are set by judgement
_MAX_BATCHES = 1024
_BATCHES_FOR_A_PROCESS = 4  # so that parsing goes on while torch is imported
# A scan is small within both of these. Starting Ray takes about 5 s of CPU, a twentieth of the time limit.
SMALL_SCAN_ENTRIES = 100  # set by judgement
SMALL_SCAN_PARSING_SECONDS = 100


class ScanWorkers:
    """Scanning threads call `open` and `read`. The main thread calls `start_ray` once `ray_wanted` is done."""

    def __init__(self, settings: ScanSettings, entries: int, network: Process) -> None:
        prepare_environment(settings.ray_address)
        self.needed: Future[None] = Future()  # done once there is something to read
        self.ray_wanted: Future[None] = Future()
        self._settings = settings
        self._cache = Cache(settings.cache, settings.clone_bytes)
        self._cores = settings.workers or usable_cores()
        self._cluster: Future[Cluster] = Future()
        self._stack = ExitStack()
        # Entries carry their own credentials. A credential helper of git's would send these to any host.
        self._stack.enter_context(changed_environment(dict.fromkeys(TOKENS)))
        self._pool: Pool | None = None
        if settings.asks_for_ray or entries > SMALL_SCAN_ENTRIES:
            network.close()
        else:
            self._start_threads(self._cores * _BATCHES_FOR_A_PROCESS)
            self._pool = Pool(self._cores, network)
            self._stack.callback(self._pool.close)

    @property
    def ray_started(self) -> bool:
        return self._cluster.done()

    @property
    def repositories_at_once(self) -> int:
        """How many to scan at once: more than there are cores, since some are waiting on a server."""
        return min(2 * self._cores + 2, MAX_REPOSITORIES)

    def start_ray(self) -> None:
        settings = self._settings
        self._stack.enter_context(ray_session(settings.ray_address, settings.workers, settings.cache))
        from jobs.scan.ray.cluster import Cluster

        cluster = Cluster(settings)
        self._cores = cluster.cores
        if not self._pool:
            self._start_threads(2 * cluster.cores + 1)  # each core has one batch in hand and one waiting
        self._stack.callback(cluster.close)
        self._cluster.set_result(cluster)
        if self._pool:
            self._pool.close()

    def close(self) -> None:
        self._cluster.cancel()
        self._stack.close()

    def open(self, entry: Entry, known: str | None) -> Repository | None:
        if entry.too_long:
            raise RepositoryError(f"its address is longer than {MAX_ADDRESS_BYTES:,} bytes")
        if entry.local or self._pool:  # no other node has this path, or there is no other node
            return self._cache.open_if_changed(entry, known, history=True, time_limit=self._settings.time_limit)
        return self._ray().open(entry, known)

    def read(self, source: Repository | InMemory, blobs: Sequence[str], method: AnyMethod) -> Future[BatchResult]:
        _announce(self.needed)
        if not self._pool:
            self._ray()
        return self._threads.submit(self._read, source, blobs, method)

    def _read(self, source: Repository | InMemory, blobs: Sequence[str], method: AnyMethod) -> BatchResult:
        if self._pool and not self.ray_started:
            if self._pool.parsing_seconds > SMALL_SCAN_PARSING_SECONDS:
                _announce(self.ray_wanted)  # the pool works on until Ray is there
            with suppress(CancelledError):  # Ray has taken over, or the scan is over
                return self._pool.read(source, blobs, method)
        return self._ray().read(source, blobs, method)

    def _start_threads(self, count: int) -> None:
        """A batch's bytes are fetched only when it has a thread, so workers are fed no faster than they read."""
        self._threads = ThreadPoolExecutor(min(count, _MAX_BATCHES), "batch")
        self._stack.callback(self._threads.shutdown, cancel_futures=True)

    def _ray(self) -> "Cluster":
        _announce(self.needed)
        _announce(self.ray_wanted)
        return self._cluster.result()


def _announce(event: Future[None]) -> None:
    with suppress(InvalidStateError):
        event.set_result(None)
