"""What a worker does with a batch, whether it is one of Ray's or a plain process."""

import faulthandler
import gc
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from jobs.scan.faults import HUNG_SECONDS
from jobs.scan.method import ReadingMethod
from jobs.scan.outcomes import GONE, BatchResult, Outcome
from jobs.scan.screening import ScreeningMethod
from jobs.sources.listing import scan_batches
from jobs.sources.repository import Blobs
from model.features.graphs import Graphs
from model.reading.preparing import Prepared
from model.reading.readings import Symbols, collector_paused

if TYPE_CHECKING:
    from model.reading.extractor import Extractor

Sources = Blobs | Sequence[bytes | None]


@dataclass(frozen=True)
class Parsed:
    prepared: Prepared
    seconds: float

    def finish(self, symbols: Symbols) -> BatchResult:
        return BatchResult(self.prepared.finish(symbols), self.seconds)


def screen(method: ScreeningMethod, sources: Sources) -> BatchResult:
    # git's own time limit must pass first, or a stalled git would outlive this process.
    with _exit_if_hung(sources.time_limit + HUNG_SECONDS if isinstance(sources, Blobs) else 0):
        if not isinstance(sources, Blobs):
            return _screened(method, sources)
        outcomes: dict[str, Outcome] = {}
        seconds = 0.0
        with closing(sources.stream(pauses=HUNG_SECONDS)) as stream:  # so that only a few are in memory at a time
            for part in map(dict, scan_batches(stream, lambda pair: len(pair[1]))):
                result = _screened(method, list(part.values()))
                outcomes.update(zip(part, result.outcomes, strict=True))
                seconds += result.seconds
        return BatchResult([outcomes.get(blob, GONE) for blob in sources.ids], seconds)


def _screened(method: ScreeningMethod, contents: Sequence[bytes | None]) -> BatchResult:
    start = time.monotonic()
    return BatchResult(method.run(contents), time.monotonic() - start)


def parse(method: ReadingMethod, sources: Sources) -> Parsed:
    contents = sources.read() if isinstance(sources, Blobs) else sources
    start = time.monotonic()
    with _exit_if_hung():
        return Parsed(method.prepare(contents), time.monotonic() - start)


def symbols(method: ReadingMethod, graphs: Graphs, device: str = "cpu") -> Symbols:
    return _extractor(method, device).symbols(graphs)


@cache
def _extractor(method: ReadingMethod, device: str) -> "Extractor":
    os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = "1"  # each core has a worker of its own
    with collector_paused():
        from model.network.devices import seen_device

        # If a GPU does not work, the driver must be told: all the CPUs then take over, and not this one alone.
        extractor = method.extractor(seen_device() if device == "auto" else device)
        gc.freeze()  # or every full collection would walk torch's objects
    return extractor


@contextmanager
def _exit_if_hung(more_seconds: float = 0) -> Iterator[None]:
    """End this process if it hangs. No Python timer can interrupt the parser."""
    faulthandler.dump_traceback_later(HUNG_SECONDS + more_seconds, exit=True, file=sys.__stderr__ or 2)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
