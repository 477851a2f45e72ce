"""One process imports a scan's steps and forks the workers, so that they need not each import them.

It is started afresh, not forked, so neither it nor they ever hold a key. This module imports little, so that it can be
started before the driver has loaded the rest.
"""

import gc
import importlib
import os
import signal
import socket
import subprocess
import sys
import threading
from concurrent.futures import CancelledError
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe
from typing import Any

from jobs.scan.environment import SECRETS
from jobs.scan.faults import WorkerError
from model.errors import ScannerError

STEPS = "jobs.scan.steps"

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_REQUEST_BYTES = 128  # a module's name, padded with spaces


class Launcher:
    """The driver's side of that process. It starts at once, and again if it has died."""

    def __init__(self) -> None:
        self.closed = False
        self._lock = threading.Lock()
        self._start()

    def fork(self, module: str) -> Connection:
        """Ask for a worker that imports this module, and return the connection to it without waiting."""
        with self._lock:
            if self.closed:
                raise CancelledError
            if self._process.poll() is not None:
                self._end()
                self._start()
            ours, theirs = Pipe()
            with theirs, suppress(OSError):  # if it has just died, the worker will seem to have
                socket.send_fds(self._requests, [module.encode().ljust(_REQUEST_BYTES)], [theirs.fileno()])
            return ours

    def close(self) -> None:
        """End it and all its workers for good."""
        with self._lock:
            if not self.closed:
                self.closed = True
                self._end()

    def _start(self) -> None:
        self._requests, theirs = socket.socketpair()
        # It imports from where the driver does, and not from the current folder.
        search_path = os.pathsep.join(map(os.path.abspath, sys.path))
        environment = {name: value for name, value in os.environ.items() if name not in SECRETS}
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                env=environment | _ONE_THREAD | {"PYTHONPATH": search_path},
                start_new_session=True,  # Ctrl-C is for the driver to handle
            )

    def _end(self) -> None:
        self._requests.close()
        if self._process.wait():  # it was killed, so it could not end its workers
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)


def _fork_workers(requests: socket.socket) -> None:
    """Fork a worker for each request. Kill them when the driver's end closes, as it does even after `kill -9`."""
    _import(STEPS)
    workers = []
    while True:
        module, descriptors, _, _ = socket.recv_fds(requests, _REQUEST_BYTES, 1)
        if not descriptors:
            break
        with Connection(descriptors[0]) as connection:
            if worker := os.fork():
                workers.append(worker)
            else:
                try:
                    requests.close()
                    _import(module.decode().strip())
                    _answer_calls(connection)
                finally:
                    os._exit(0)
    for worker in workers:
        os.kill(worker, signal.SIGKILL)
    for worker in workers:
        os.waitpid(worker, 0)


def _import(module: str) -> None:
    gc.disable()
    with suppress(Exception):  # the step that needs it will report this
        importlib.import_module(module)
    gc.freeze()  # or every full collection would walk the modules' objects
    gc.enable()


def _answer_calls(connection: Connection) -> None:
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
    _fork_workers(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)  # the driver is waiting, and freeing every object takes time
