"""Finds the sites of a tree's files. This is most of the work of `embed`, so a large tree uses every core."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from threading import Thread
from typing import Generic, TypeVar

from jobs.cores import usable_cores
from model.marking.embedder import Embedder
from model.marking.naming.delivered import DeliveredNames
from model.marking.naming.habits import Habits
from model.marking.plan import Plan
from model.network.devices import keep_to_one_thread
from model.reading.readings import Unread

T = TypeVar("T")

# A forked process need not import torch again. On macOS the system's libraries do not survive a fork.
_START = "fork" if sys.platform == "linux" else "spawn"
_BYTES_PER_PROCESS = 512 << 10  # about as much as is planned in the time that a process takes to get going
_MOST_PROCESSES = 8  # each takes some hundred megabytes


@dataclass(frozen=True)
class PlannedFile(Generic[T]):
    kept: T
    variables: int
    carriers: int
    doubt: str | None  # why nothing in the file can be changed safely


@dataclass(frozen=True)
class Planner(Generic[T]):
    parameters: bool
    habits: Habits
    delivered: DeliveredNames
    palettes: bool
    keep: Callable[[Plan], T]  # what to keep of a plan, whose syntax tree cannot pass between processes

    def plan(self, embedder: Embedder, batches: Iterable[list[bytes]], size: int) -> Iterator[PlannedFile[T] | Unread]:
        """Each file of the batches, in order. `size` is their bytes in all."""
        processes = min(usable_cores(), _MOST_PROCESSES, size // _BYTES_PER_PROCESS)
        if processes < 2:
            yield from (file for batch in batches for file in self._plan_batch(embedder, batch))
            return
        pool = ProcessPoolExecutor(processes, multiprocessing.get_context(_START), _start_process)
        try:
            for files in pool.map(partial(self._plan_in_process, embedder.folder), batches):
                yield from files
        finally:
            pool.shutdown(cancel_futures=True)

    def _plan_in_process(self, model: Path | None, batch: list[bytes]) -> list[PlannedFile[T] | Unread]:
        return self._plan_batch(_embedder(model), batch)

    def _plan_batch(self, embedder: Embedder, batch: list[bytes]) -> list[PlannedFile[T] | Unread]:
        plans = embedder.plan(batch, self.parameters, self.habits, self.delivered, self.palettes)
        return [plan if isinstance(plan, Unread) else self._planned(plan) for plan in plans]

    def _planned(self, plan: Plan) -> PlannedFile[T]:
        variables = plan.file.variables
        return PlannedFile(self.keep(plan), len(variables), sum(v.carrier for v in variables), plan.file.source.doubt)


@cache
def _embedder(model: Path | None) -> Embedder:
    return Embedder(model, "cpu")


def _start_process() -> None:
    keep_to_one_thread()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command itself answers Ctrl-C
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
