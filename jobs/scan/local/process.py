"""The driver's side of a child process that runs a scan's steps."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any, TypeVar

from jobs.scan.faults import WorkerError
from jobs.scan.local.launcher import STEPS, Launcher

if TYPE_CHECKING:
    from jobs.scan.store import AnyMethod

T = TypeVar("T")


class Process:
    """It starts at the first call, and again after it has died. Calls from several threads take turns."""

    def __init__(self, launcher: Launcher, module: str = STEPS) -> None:
        """It imports this module as soon as it starts."""
        self.launcher = launcher
        self._module = module
        self._turn, self._lock = threading.Lock(), threading.Lock()
        self._connection: Connection | None = None
        self._methods: set[bytes] = set()  # the keys of those that it holds

    def start(self) -> Connection:
        with self._lock:
            if self._connection is None:
                self._connection, self._methods = self.launcher.fork(self._module), set()
            return self._connection

    def call(self, step: Callable[[Any, Any], T], method: "AnyMethod", argument: Any) -> T:
        """Run `step(method, argument)` there. Raises `WorkerError` if that fails or the process dies."""
        with self._turn:
            connection = self.start()
            try:
                connection.send((step, method.key, None if method.key in self._methods else method, argument))
                self._methods.add(method.key)
                answer: T | Exception = connection.recv()
            except (EOFError, OSError):
                self._connection = None
                raise CancelledError if self.launcher.closed else WorkerError.died() from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        """End it, and all others of its launcher. A call that is under way, or comes later, raises `CancelledError`."""
        self.launcher.close()


def network_process() -> Process:
    """The one process that imports torch, which takes a second."""
    return Process(Launcher(), "model.reading.extractor")
