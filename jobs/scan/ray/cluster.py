"""The driver's side of Ray: which node clones, who reads a batch, and what happens when one of them dies."""

import hashlib
import itertools
import logging
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, CancelledError, Future, wait
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, cast

import ray
from ray.exceptions import RayActorError, RayError, RayTaskError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from jobs.scan.attempts import with_retries
from jobs.scan.faults import WorkerError
from jobs.scan.outcomes import BatchResult
from jobs.scan.ray import tasks
from jobs.scan.repository import SourceLostError
from jobs.scan.screening import ScreeningMethod
from jobs.scan.settings import ScanSettings
from jobs.scan.store import AnyMethod
from jobs.sources.entry import Entry
from jobs.sources.members import InMemory
from jobs.sources.repository import Repository
from model.errors import ScannerError

_CLONER_THREADS = 64  # they mostly wait on git; set by judgement

# Retries are ours, since Ray's would hand a file that kills workers to one worker after another.
_parse = ray.remote(num_cpus=1, max_retries=0)(tasks.parse)
_read = ray.remote(num_cpus=1, max_retries=0)(tasks.read)
_screen = ray.remote(num_cpus=1, max_retries=0)(tasks.screen)
_Cloner: Any = ray.remote(num_cpus=0)(tasks.Cloner)
_Inference: Any = ray.remote(num_cpus=0, num_gpus=1)(tasks.Inference)


class Cluster:
    """Opens repositories and reads batches on Ray. Any thread may call it, and waits until Ray has answered."""

    def __init__(self, settings: ScanSettings) -> None:
        self._settings = settings
        self._lock = threading.RLock()
        self._closed: Future[None] = Future()
        self._methods: dict[bytes, tasks.MethodReference] = {}
        self._cloners: dict[str, Any] = {}
        self._turns = itertools.count()
        gpus = 0 if settings.device == "cpu" else int(ray.available_resources().get("GPU", 0))
        if settings.device == "cuda" and not gpus:
            raise ScannerError("Ray has no free GPU: use --device cpu")
        self.cores = settings.workers or max(int(ray.cluster_resources().get("CPU", 0)), 1)
        self._gpus = [_Inference.remote(settings.device) for _ in range(min(gpus, self.cores))]

    def close(self) -> None:
        """Wake every waiting thread. A call into Ray after its shutdown would abort the process."""
        with self._lock:
            self._closed.set_result(None)

    def send(self, submit: Callable[[], Any]) -> Any:
        with self._lock:
            if self._closed.done():
                raise CancelledError
            return submit()

    def call(self, submit: Callable[[], Any]) -> Any:
        with self._lock:
            reference = self.send(submit)
            answer: Future[Any] = reference.future()
        wait([answer, self._closed], return_when=FIRST_COMPLETED)
        if not answer.done():
            raise CancelledError
        try:
            return answer.result()
        except RayTaskError as error:
            if isinstance(error.cause, ScannerError):
                raise error.cause from None
            raise

    def open(self, entry: Entry, known: str | None) -> Repository | None:
        node, cloner = self.send(lambda: self._cloner_for(entry))
        clone = _Clone(self, node, cloner, entry.key)
        answer = clone.ask(lambda: cloner.open.remote(entry, known, self._settings.time_limit))
        if answer is None:
            return None
        clone.state, clone.empty = answer
        return cast(Repository, clone)

    def read(self, source: Repository | InMemory, blobs: Sequence[str], method: AnyMethod) -> BatchResult:
        def attempt(sources: Any) -> BatchResult:
            try:
                return self._attempt(method, sources)
            except RayError as error:
                if isinstance(error, RayTaskError) and not isinstance(error.cause, RayError):
                    raise WorkerError.raised(error.cause) from None
                raise WorkerError.died() from None

        return with_retries(attempt, self._for_a_worker(source, blobs), lambda: source.read(blobs))

    def forget(self, node: str, cloner: Any) -> None:
        with self._lock:
            if self._cloners.get(node) is cloner:
                del self._cloners[node]

    def _for_a_worker(self, source: Repository | InMemory, blobs: Sequence[str]) -> Any:
        """Return what a worker needs to get these blobs: their location, a reference, or as a last resort the bytes."""
        if not self._settings.ray_address:  # all is on one machine
            return source.locate(blobs)
        return source.submit("read", blobs) if isinstance(source, _Clone) else source.read(blobs)

    def _attempt(self, method: AnyMethod, sources: Any) -> BatchResult:
        with self._lock:
            if method.key not in self._methods:
                required = tasks.worker_digest() if self._settings.ray_address else None
                self._methods[method.key] = tasks.MethodReference(self.send(lambda: ray.put(method)), required)
            shared = self._methods[method.key]
            gpu = self._gpus[next(self._turns) % len(self._gpus)] if self._gpus else None
        if isinstance(method, ScreeningMethod):
            return cast(BatchResult, self.call(lambda: _screen.remote(shared, sources)))
        if gpu is None:
            return cast(BatchResult, self.call(lambda: _read.remote(shared, sources)))
        try:
            return cast(BatchResult, self.call(lambda: gpu.read.remote(shared, _parse.remote(shared, sources))))
        except tasks.GpuError as error:
            if self._settings.device == "cuda":
                raise ScannerError(f"{error}: use --device cpu") from None
            self._drop_gpu(gpu, str(error))
            return self._attempt(method, sources)
        except RayActorError as error:
            if not isinstance(error, RayTaskError):  # the GPU's actor died, not the task that parsed for it
                self._drop_gpu(gpu, "a GPU's worker died")
            raise

    def _drop_gpu(self, gpu: Any, cause: str) -> None:
        with self._lock:
            others = [other for other in self._gpus if other is not gpu]
            if len(others) < len(self._gpus):
                self._gpus = others
                logging.getLogger(__name__).warning("%s, so the %s take over", cause, "others" if others else "CPUs")

    def _cloner_for(self, entry: Entry) -> tuple[str, Any]:
        """Pick an entry's node by hashing, so that each run picks the host whose cache already holds the clone."""
        alive = [node for node in ray.nodes() if node["Alive"]]  # type: ignore[no-untyped-call]
        if not alive:
            raise ScannerError(
                "every node of the Ray cluster has died: start it again, and the same command carries on"
            )
        working = [node for node in alive if node["Resources"].get("CPU")] or alive

        def rank(node: dict[str, Any]) -> list[bytes]:
            names = node["NodeManagerHostname"], node["NodeID"]
            return [hashlib.sha256(os.fsencode(f"{name} {entry.key}")).digest() for name in names]

        node = max(working, key=rank)["NodeID"]
        if node not in self._cloners:
            placement = NodeAffinitySchedulingStrategy(node, soft=False)
            there = _Cloner.options(scheduling_strategy=placement, max_concurrency=_CLONER_THREADS)
            self._cloners[node] = there.remote(self._settings.cache_dir, self._settings.clone_bytes)
        return node, self._cloners[node]


@dataclass
class _Clone:
    """Stands in for a `Repository` that a node holds open: each method is called there."""

    cluster: Cluster
    node: str
    cloner: Any
    key: str
    state: str = ""
    empty: bool = False

    def ask(self, submit: Callable[[], Any]) -> Any:
        try:
            return self.cluster.call(submit)
        except RayTaskError:
            raise
        except RayError:
            self.cluster.forget(self.node, self.cloner)
            raise SourceLostError("the worker that held its clone died") from None

    def submit(self, method: str, *arguments: Any) -> Any:
        """Start a call, and return Ray's reference to its result."""
        return self.cluster.send(lambda: self.cloner.call.remote(self.key, method, *arguments))

    def __getattr__(self, method: str) -> Callable[..., Any]:
        if not callable(getattr(Repository, method, None)):
            raise AttributeError(method)
        return lambda *arguments: self.ask(lambda: self.submit(method, *arguments))

    def close(self) -> None:
        with suppress(SourceLostError):
            self.ask(lambda: self.cloner.close.remote(self.key))
