"""Runs tasks that need an embedder on every core, if there is enough code to repay starting processes."""

import gc
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from threading import Thread
from typing import TypeVar

from jobs.cores import usable_cores
from model.marking.embedder import Embedder
from model.network.devices import keep_to_one_thread
from model.tasks import Start, Task, in_this_process

T = TypeVar("T")

# A forked process need not import torch again. On macOS the system's libraries do not survive a fork.
_START = "fork" if sys.platform == "linux" else "spawn"
_BYTES_PER_PROCESS = 512 << 10  # about as much as is planned in the time that a process takes to get going
_MOST_PROCESSES = 8  # each takes some hundred megabytes
_OBJECTS_PER_COLLECTION = 3_000_000  # by Python's default, collecting takes a twelfth of the time and frees little

# Set in each started process.
_embedder: Embedder
_on_interrupt: Callable[..., object] | int | None
_interrupted = False


@contextmanager
def processes_for(embedder: Embedder, size: int) -> Iterator[Start]:
    """A way to start tasks on `size` bytes of code in all. Other processes run the embedder's model on the CPU."""
    processes = min(usable_cores(), _MOST_PROCESSES, size // _BYTES_PER_PROCESS)
    if processes < 2:
        yield in_this_process(embedder)
        return
    on_cpu = Embedder(embedder.folder, "cpu")
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context(_START), _start_process, (on_cpu,))

    def start(task: Task[T]) -> Callable[[], T]:
        return pool.submit(_run, task).result

    try:
        yield start
    finally:
        pool.shutdown(cancel_futures=True)


def _run(task: Task[T]) -> T:
    """Run a task, which Ctrl-C ends. Between tasks it is ignored, since it would break off a result half sent."""
    global _interrupted
    if _interrupted:  # a task that was already on its way here cannot be cancelled
        raise KeyboardInterrupt
    try:
        signal.signal(signal.SIGINT, _on_interrupt)
        return task(_embedder)
    except KeyboardInterrupt:
        _interrupted = True
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _start_process(embedder: Embedder) -> None:
    global _embedder, _on_interrupt
    _embedder = embedder
    keep_to_one_thread()
    gc.set_threshold(_OBJECTS_PER_COLLECTION)
    _on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
