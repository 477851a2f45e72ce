"""Finds the sites of a tree's files. This is most of the work of `embed`, so a large tree uses every core."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from jobs.processes import processes_for
from model.marking.embedder import Embedder
from model.marking.naming.delivered import DeliveredNames
from model.marking.naming.habits import Habits
from model.marking.plan import Plan
from model.reading.readings import Unread

T = TypeVar("T")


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
        with processes_for(embedder, size) as start:
            for planned in [start(partial(self._plan_batch, batch)) for batch in batches]:
                yield from planned()

    def _plan_batch(self, batch: list[bytes], embedder: Embedder) -> list[PlannedFile[T] | Unread]:
        plans = embedder.plan(batch, self.parameters, self.habits, self.delivered, self.palettes)
        return [plan if isinstance(plan, Unread) else self._planned(plan) for plan in plans]

    def _planned(self, plan: Plan) -> PlannedFile[T]:
        variables = plan.file.variables
        return PlannedFile(self.keep(plan), len(variables), sum(v.carrier for v in variables), plan.file.source.doubt)
