"""Starts a private Ray that listens on loopback and contacts nobody, or joins a cluster."""

import logging
import os
import secrets
import shutil
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from jobs.cores import usable_cores
from jobs.scan.environment import SECRETS, changed_environment
from jobs.sources.git.command import USER_HOME
from model.errors import ScannerError

_BEFORE_IMPORT = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0"}
_PRIVATE = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "token"}  # on loopback, and with a token
_PREFIX = "scanner-ray-"
_LONGEST_TEMPORARY_ROOT = 20  # Ray's sockets lie deep inside it, and a socket's path has 107 bytes
_STORE_BYTES_PER_WORKER = 48 << 20  # room for the batches in flight; set by judgement


def prepare_environment(address: str | None) -> None:
    """Set Ray's variables. For a private Ray, delete the user's, which could turn off its token or send data out.

    Call it before any thread runs git, since deleting a variable breaks a thread that is copying the environment.
    """
    wanted = _BEFORE_IMPORT | ({} if address else _PRIVATE)
    for name in list(os.environ):
        if not address and name.startswith("RAY_") and name not in wanted:
            del os.environ[name]
    os.environ.update(wanted)


@contextmanager
def ray_session(address: str | None, workers: int | None, cache: Path) -> Iterator[None]:
    """Start or join Ray. Call it from the main thread: Ray's processes end with the thread that started them."""
    prepare_environment(address)
    if address == "auto":  # Ray would take this variable unchecked
        address = os.environ.get("RAY_ADDRESS") or address
    if address:
        _check_reachable(address)
    import ray

    _hide_command_line()
    with ExitStack() as stack:
        private = stack.enter_context(_private_folder(cache))
        stack.callback(ray.shutdown)
        options: dict[str, Any] = {"address": address}
        changes: dict[str, str | None] = {}
        if not address:
            _write_home_files(private)
            changes = {"HOME": str(private), USER_HOME: os.path.expanduser("~"), **dict.fromkeys(SECRETS)}  # noqa: PTH111
            options = _local_options(workers, private)
        (private / "empty").mkdir()
        on_terminate = signal.getsignal(signal.SIGTERM)
        # Workers import from the driver's current folder first.
        with changed_environment(changes), chdir(private / "empty"):
            try:
                ray.init(**options, log_to_driver=False, logging_level=logging.CRITICAL)
            except Exception as error:
                place = f"join the Ray cluster at {address}" if address else "start Ray"
                raise ScannerError(f"cannot {place}: {' '.join(str(error).split())[:400]}") from None
            finally:
                signal.signal(signal.SIGTERM, on_terminate)
        if not address:
            stack.callback(_stop_autoscaler)
            stack.enter_context(_watching_ray())
        yield


def _hide_command_line() -> None:
    """Keep Ray from showing our command line to the cluster's users, since `--db` may hold a password."""
    from ray._private import utils

    cast(Any, utils).get_entrypoint_name = lambda: "scanner run"


@contextmanager
def _watching_ray() -> Iterator[None]:
    """End the scan as soon as the private Ray dies. Ray would take a minute, and not name the cause."""
    from ray._private import worker

    over = threading.Event()

    def watch(name: str, process: Any) -> None:
        process.wait()
        if not over.is_set():
            try:
                print(f"Error: Ray's {name} died: the same command carries on", file=sys.stderr, flush=True)
            finally:
                os._exit(2)

    with suppress(AttributeError, KeyError):  # private names
        for name in ("raylet", "gcs_server"):
            process = cast(Any, worker)._global_node.all_processes[name][0].process
            threading.Thread(target=watch, args=(name, process), daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _stop_autoscaler() -> None:
    """Stop Ray's autoscaler first. Left to `ray.shutdown`, it outlives the service that it needs and costs a second."""
    from ray._private import worker

    with suppress(AttributeError):  # a private name, and all that is at stake is that second
        cast(Any, worker)._global_node.kill_monitor(check_alive=False)


def _write_home_files(home: Path) -> None:
    # Without this file, Ray asks the cloud providers' metadata addresses where it runs.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    # Ray would make one too, and announce it on standard error.
    token = home / ".ray" / "auth_token"
    token.parent.mkdir(mode=0o700)
    token.touch(mode=0o600)
    token.write_text(secrets.token_hex())


def _local_options(workers: int | None, private: Path) -> dict[str, Any]:
    cores = workers or usable_cores()
    return {
        "address": "local",
        "include_dashboard": False,
        "num_cpus": cores,
        "object_store_memory": _STORE_BYTES_PER_WORKER * (1 + cores),
        "_temp_dir": str(private),
    }


def _check_reachable(address: str) -> None:
    """Refuse a bad address at once. Ray would retry for minutes, or given `local`, start with its unsafe defaults."""
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdigit():
        raise ScannerError(f"write the Ray address as HOST:PORT or `auto`, not {address!r}")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except (OSError, OverflowError) as error:
        raise ScannerError(f"no Ray cluster answers at {address} ({error}): check --ray-address") from None


@contextmanager
def _private_folder(cache: Path) -> Iterator[Path]:
    """Make a temporary folder for Ray. A link to it in the cache lets the next run delete it if this one is killed."""
    link = cache / "running-ray"
    _remove(link)
    root = tempfile.gettempdir()
    link.symlink_to(tempfile.mkdtemp(prefix=_PREFIX, dir=root if len(root) <= _LONGEST_TEMPORARY_ROOT else "/tmp"))
    try:
        yield link.readlink()
    finally:
        _remove(link)


def _remove(link: Path) -> None:
    if link.is_symlink():
        if link.readlink().name.startswith(_PREFIX):
            shutil.rmtree(link.readlink(), ignore_errors=True)
        link.unlink()
