"""Reads batches in child processes: one for each core screens and parses, and one runs the network."""

from collections.abc import Callable, Sequence
from functools import partial
from queue import LifoQueue
from typing import Any, TypeVar

import numpy as np

from jobs.scan import steps
from jobs.scan.attempts import with_retries
from jobs.scan.local.process import Process
from jobs.scan.outcomes import BatchResult
from jobs.scan.screening import ScreeningMethod
from jobs.scan.store import AnyMethod
from jobs.sources.members import InMemory
from jobs.sources.repository import Repository

T = TypeVar("T")


class Pool:
    """Any thread may call it, and waits until a process has answered."""

    def __init__(self, cores: int, network: Process) -> None:
        self.parsing_seconds = 0.0
        self._network = network
        self._idle: LifoQueue[Process] = LifoQueue()  # the last one used comes first, so that few are started
        for _ in range(cores):
            self._idle.put(Process(network.launcher))

    def read(self, source: Repository | InMemory, blobs: Sequence[str], method: AnyMethod) -> BatchResult:
        return with_retries(partial(self._attempt, method), source.locate(blobs), lambda: source.read(blobs))

    def close(self) -> None:
        self._network.launcher.close()

    def _attempt(self, method: AnyMethod, sources: steps.Sources) -> BatchResult:
        if isinstance(method, ScreeningMethod):
            return self._call(steps.screen, method, sources)
        self._network.start()
        parsed = self._call(steps.parse, method, sources)
        self.parsing_seconds += parsed.seconds
        graphs = parsed.prepared.graphs
        return parsed.finish(self._network.call(steps.symbols, method, graphs) if graphs else np.empty(0, np.uint8))

    def _call(self, step: Callable[[Any, Any], T], method: AnyMethod, sources: steps.Sources) -> T:
        parser = self._idle.get()
        try:
            return parser.call(step, method, sources)
        finally:
            self._idle.put(parser)
