"""A child process that runs a scan's steps. It is started afresh, not forked, so it never holds a key.

This module imports little, so that a process can be started before the driver has loaded the rest.
"""

import gc
import importlib
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import TYPE_CHECKING, Any, TypeVar

from jobs.scan.environment import SECRETS
from jobs.scan.faults import WorkerError
from model.errors import ScannerError

if TYPE_CHECKING:
    from jobs.scan.store import AnyMethod

T = TypeVar("T")

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class Process:
    """It starts at the first call, and again after it has died. Calls from several threads take turns."""

    def __init__(self, *imports: str) -> None:
        """It imports these modules as soon as it starts."""
        self._imports = imports
        self._turn, self._lock = threading.Lock(), threading.Lock()
        self._running: tuple[subprocess.Popen[bytes], Connection] | None = None
        self._methods: set[bytes] = set()  # the keys of those that it holds
        self._closed = False

    def start(self) -> Connection:
        with self._lock:
            if self._closed:
                raise CancelledError
            if self._running is None:
                self._running, self._methods = _started(self._imports), set()
            return self._running[1]

    def call(self, step: Callable[[Any, Any], T], method: "AnyMethod", argument: Any) -> T:
        """Run `step(method, argument)` there. Raises `WorkerError` if that fails or the process dies."""
        with self._turn:
            connection = self.start()
            try:
                connection.send((step, method.key, None if method.key in self._methods else method, argument))
                self._methods.add(method.key)
                answer: T | Exception = connection.recv()
            except (EOFError, OSError):
                self._end()
                raise CancelledError if self._closed else WorkerError.died() from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        """End it for good. A call that is under way, or comes later, raises `CancelledError`."""
        self._closed = True
        self._end()

    def _end(self) -> None:
        with self._lock:
            if self._running:
                self._running[0].kill()
                self._running[0].wait()
            self._running = None


def network_process() -> Process:
    """The one process that imports torch, which takes a second."""
    return Process("model.reading.extractor", "jobs.scan.steps")


def _started(imports: tuple[str, ...]) -> tuple["subprocess.Popen[bytes]", Connection]:
    ours, theirs = Pipe()
    # It imports from where the driver does, and not from the current folder.
    search_path = os.pathsep.join(map(os.path.abspath, sys.path))
    environment = {name: value for name, value in os.environ.items() if name not in SECRETS}
    with theirs:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), *imports],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[theirs.fileno()],
            env=environment | _ONE_THREAD | {"PYTHONPATH": search_path},
            start_new_session=True,  # Ctrl-C is for the driver to handle
        )
    return child, ours


def _serve(connection: Connection, imports: list[str]) -> None:
    """Answer calls until the driver's end closes, as it does even after `kill -9`."""
    gc.disable()
    for module in imports:
        with suppress(Exception):  # the step that needs it will report this
            importlib.import_module(module)
    gc.freeze()  # or every full collection would walk the modules' objects
    gc.enable()
    methods: dict[bytes, Any] = {}
    while True:
        step, key, method, argument = connection.recv()
        try:
            answer = step(methods.setdefault(key, method), argument)
        except ScannerError as error:
            answer = error
        except Exception as error:
            answer = WorkerError.raised(error)
        connection.send(answer)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])), sys.argv[2:])
