"""Gets blobs' outcomes: from the store, from another thread that is working on them, or from the workers."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Protocol

from jobs.scan.outcomes import BatchResult, Lost, Outcome
from jobs.scan.store import AnyMethod, Store
from jobs.sources.entry import Entry
from jobs.sources.members import Batch, InMemory
from jobs.sources.repository import Repository

_UNPACKED_AHEAD = 32  # batches of members that may wait in memory; set by judgement


class Workers(Protocol):
    """The machines that do the work. `workers.ScanWorkers` is the real one."""

    def open(self, entry: Entry, known: str | None) -> Repository | None:
        """Open an entry, here or on another node. Return None if its state is `known`."""

    def read(self, source: Repository | InMemory, blobs: Sequence[str], method: AnyMethod) -> Future[BatchResult]: ...


@dataclass
class Work:
    """The work on one repository, within its time limit."""

    workers: Workers
    store: Store
    time_limit: float
    _seconds: float = 0

    def outcomes(
        self,
        method: AnyMethod,
        blobs: Sequence[str],
        in_batches: Callable[[list[str]], Iterator[Batch]],
        on_done: Callable[[list[str]], None],
    ) -> dict[str, Outcome]:
        outcomes: dict[str, Outcome] = {}
        while missing := [blob for blob in blobs if blob not in outcomes]:
            with self.store.claim(method, missing) as claim:
                outcomes |= claim.known
                for new in self._made(method, in_batches(claim.mine)):
                    outcomes |= new
                    on_done(list(new))
            if self._too_late:
                too_late = Lost(f"not reached within the time limit of {self.time_limit:g} s")
                return dict.fromkeys(missing, too_late) | outcomes
            for other in claim.others:
                other.wait()
        return outcomes

    @property
    def _too_late(self) -> bool:
        return self._seconds > self.time_limit

    def _made(self, method: AnyMethod, batches: Iterator[Batch]) -> Iterator[dict[str, Outcome]]:
        jobs: deque[tuple[list[str], Future[BatchResult]]] = deque()
        try:
            while not self._too_late:
                for source, part in batches:
                    jobs.append((part, self.workers.read(source, part, method)))
                    if isinstance(source, InMemory) and len(jobs) > _UNPACKED_AHEAD:
                        break
                if not jobs:
                    return
                part, job = jobs.popleft()
                batch = job.result()
                self._seconds += batch.seconds
                new = dict(zip(part, batch.outcomes, strict=True))
                self.store.put(method, new)
                yield new
        finally:
            wait([job for _, job in jobs if not job.cancel()])  # none may use the source once it is closed
