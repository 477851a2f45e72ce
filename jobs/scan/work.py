"""Gets blobs' outcomes: from the store, from another thread that is working on them, or from the workers."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from threading import Event
from typing import Protocol

from jobs.scan.outcomes import NOTHING, BatchResult, Lost, Outcome
from jobs.scan.screening import ScreeningMethod
from jobs.scan.store import AnyMethod, Store
from jobs.sources.entry import Entry
from jobs.sources.listing import SCREEN_BATCH_BYTES, SCREEN_BATCH_FILES, batches
from jobs.sources.members import Batch, InMemory
from jobs.sources.repository import Repository

_SCREENED_AHEAD = 20_000  # blobs of one repository that may wait for the screen; set by judgement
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
    screen_batch_bytes: int = SCREEN_BATCH_BYTES
    _seconds: float = 0

    def outcomes(
        self,
        method: AnyMethod,
        blobs: Iterable[tuple[str, int]],
        in_batches: Callable[[list[str]], Iterable[Batch]],
        on_done: Callable[[int, int], None],
    ) -> dict[str, Outcome]:
        """The outcome of each blob, less those in which the screen found nothing.

        `blobs` come with their sizes. Those to be screened are taken only as the workers are about to need them.
        """
        outcomes: dict[str, Outcome] = {}
        missing: dict[str, int] = {}
        others: set[Event] = set()

        def keep(new: Mapping[str, Outcome]) -> int:
            outcomes.update({blob: outcome for blob, outcome in new.items() if outcome is not NOTHING})
            return sum(map(missing.pop, new))

        def claimed(part: Mapping[str, int], owner: Event) -> list[str]:
            claim = self.store.claim(method, part, owner)
            missing.update(part)
            keep(claim.known)
            others.update(claim.others)
            return claim.mine

        while True:
            with self.store.owner() as owner:
                mine = filter(
                    None, (claimed(part, owner) for part in _in_parts(method, blobs, self.screen_batch_bytes))
                )
                for new in self._made(method, chain.from_iterable(map(in_batches, mine))):
                    on_done(len(new), keep(new))
                if self._too_late:
                    deque(mine, maxlen=0)  # what the store holds of the other parts still counts
                    too_late = Lost(f"not reached within the time limit of {self.time_limit:g} s")
                    return dict.fromkeys(missing, too_late) | outcomes
            if not missing:
                return outcomes
            while others:
                others.pop().wait()
            blobs = list(missing.items())

    @property
    def _too_late(self) -> bool:
        return self._seconds > self.time_limit

    def _made(self, method: AnyMethod, waiting: Iterator[Batch]) -> Iterator[dict[str, Outcome]]:
        jobs: deque[tuple[list[str], Future[BatchResult]]] = deque()
        try:
            while not self._too_late:
                for source, part in waiting:
                    jobs.append((part, self.workers.read(source, part, method)))
                    if isinstance(source, InMemory) and len(jobs) > _UNPACKED_AHEAD:
                        break
                    if isinstance(method, ScreeningMethod) and sum(len(blobs) for blobs, _ in jobs) > _SCREENED_AHEAD:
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


def _in_parts(method: AnyMethod, blobs: Iterable[tuple[str, int]], max_bytes: int) -> Iterable[dict[str, int]]:
    """The blobs that are claimed together: one batch of the screen, or all that are parsed."""
    if isinstance(method, ScreeningMethod):
        return map(dict, batches(blobs, itemgetter(1), max_bytes, SCREEN_BATCH_FILES))
    return [dict(blobs)]
