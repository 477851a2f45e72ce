"""Work that may run in another process, which has an embedder of its own."""

from collections.abc import Callable
from functools import partial
from typing import Protocol, TypeVar

from model.marking.embedder import Embedder

T = TypeVar("T")
Task = Callable[[Embedder], T]
"""It and its result must pickle, so neither can hold a syntax tree."""


class Start(Protocol):
    def __call__(self, task: Task[T]) -> Callable[[], T]:
        """Start a task. What is returned is called once, to wait for the result."""


def in_this_process(embedder: Embedder) -> Start:
    """Run each task when its result is asked for."""

    def start(task: Task[T]) -> Callable[[], T]:
        return partial(task, embedder)

    return start
