"""What runs on Ray's workers: cloning, screening, parsing and inference. They never see a key or the database."""

import asyncio
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import ray

from jobs.scan import steps
from jobs.scan.method import ReadingMethod, reading_digest
from jobs.scan.outcomes import BatchResult
from jobs.scan.screening import screening_digest
from jobs.scan.steps import Parsed, Sources
from jobs.sources.cache import Cache
from jobs.sources.entry import Entry
from jobs.sources.repository import Repository
from model.errors import ScannerError
from model.features.graphs import Graphs

_GATHER_SECONDS = 0.02  # how long a GPU waits for more batches to run together; set by judgement


class GpuError(ScannerError):
    """The network failed on a GPU. The CPUs can still run it."""


@dataclass(frozen=True)
class MethodReference:
    """A method in Ray's object store, so that each worker fetches its weights or its screen once."""

    method: "ray.ObjectRef[Any]"
    digest: str | None  # the `worker_digest` that a cluster's nodes must have


_methods: dict["ray.ObjectRef[Any]", Any] = {}


def worker_digest() -> str:
    return reading_digest() + screening_digest()


def _fetch(reference: MethodReference, fetched: Any = None) -> Any:
    if reference.digest not in (None, worker_digest()):
        raise ScannerError("a node of the cluster has another version of scanner: install this one on every node")
    if reference.method not in _methods:
        _methods[reference.method] = fetched or ray.get(reference.method)
    return _methods[reference.method]


def screen(reference: MethodReference, sources: Sources) -> BatchResult:
    return steps.screen(_fetch(reference), sources)


def parse(reference: MethodReference, sources: Sources) -> Parsed:
    return steps.parse(_fetch(reference), sources)


def read(reference: MethodReference, sources: Sources) -> BatchResult:
    """Parse a batch and run the network on this worker's CPU."""
    parsed = parse(reference, sources)
    return parsed.finish(steps.symbols(_fetch(reference), parsed.prepared.graphs))


class Inference:
    """The actor that runs the network on one GPU. Batches that arrive together are run as one."""

    def __init__(self, device: str) -> None:
        self._device = device
        self._waiting: dict[ReadingMethod, list[tuple[Graphs, asyncio.Future[Any]]]] = {}

    async def read(self, reference: MethodReference, parsed: Parsed) -> BatchResult:
        method = _fetch(reference, None if reference.method in _methods else await reference.method)
        symbols: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._waiting.setdefault(method, []).append((parsed.prepared.graphs, symbols))
        await asyncio.sleep(_GATHER_SECONDS)
        if not symbols.done():
            self._run(method, self._waiting.pop(method))
        return parsed.finish(await symbols)

    def _run(self, method: ReadingMethod, waiting: list[tuple[Graphs, "asyncio.Future[Any]"]]) -> None:
        batches = [graphs for graphs, _ in waiting]
        try:
            symbols = steps.symbols(method, Graphs.concatenate(batches), self._device)
        except Exception as error:
            from model.network.devices import gpu_fault

            for _, future in waiting:
                future.set_exception(GpuError(gpu_fault(error)))
        else:
            parts = np.split(symbols, np.cumsum([len(graphs) for graphs in batches[:-1]], dtype=int))
            for (_, future), part in zip(waiting, parts, strict=True):
                future.set_result(part)


class Cloner:
    """The actor that clones repositories on one node and holds them open."""

    def __init__(self, folder: Path | None, max_bytes: int) -> None:
        self._settings = folder, max_bytes
        self._open: dict[str, Repository] = {}

    def open(self, entry: Entry, known: str | None, time_limit: float) -> tuple[str, bool] | None:
        """Open an entry, and return its state and whether it is empty, or None if the state is `known`."""
        self.close(entry.key)  # a retry may find the first attempt's still open
        repository = _cache(*self._settings).open_if_changed(entry, known, history=True, time_limit=time_limit)
        if repository is None:
            return None
        self._open[entry.key] = repository
        return repository.state, repository.empty

    def call(self, key: str, method: str, *arguments: Any) -> Any:
        """Call a method of the open `Repository` that has this key."""
        return getattr(self._open[key], method)(*arguments)

    def close(self, key: str) -> None:
        if repository := self._open.pop(key, None):
            repository.close()


_cache = cache(Cache)
