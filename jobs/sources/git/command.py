"""The one place that runs git. No command prompts, outlives its deadline or survives its caller."""

import fcntl
import io
import os
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any, BinaryIO

from model.errors import ScannerError

OLDEST_GIT = (2, 31)  # older ones ignore `GIT_CONFIG_COUNT`, and so the token and every safeguard that is set there
USER_HOME = "SCANNER_USER_HOME"  # set where `HOME` is private, so that git finds the user's proxy and certificates

# Left by a hook or a debugging session, these would point git at another repository or print its headers.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_CURL_VERBOSE")
_INHERITED_PREFIXES = ("GIT_TRACE", "GIT_OBJECT_", "GIT_ALTERNATE_", "GIT_SHALLOW_", "GIT_GRAFT_", "GIT_QUARANTINE_")

_ALWAYS = {
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "LC_ALL": "C",  # its messages are matched
    "GIT_ALLOW_PROTOCOL": "",
}

# A git that waits on the network would outlive a killed caller. This shell reads a pipe that only the caller
# holds open, and ends the whole process group when it closes.
_WATCHDOG = ("sh", "-c", 'exec 3<&0; (read _ <&3; kill -9 0) >/dev/null 2>&1 & exec "$@" </dev/null 3<&-', "sh")

# git writes each object by itself, and waking for each costs more than reading it. Tuned on a training repository.
_PIPE_BYTES = 1 << 20
_SHORT_READ_BYTES = 1 << 15
_PAUSE_SECONDS = 0.001


class RepositoryError(ScannerError):
    """One repository cannot be read. The others still can."""


class TimeLimitError(RepositoryError):
    pass


def git(arguments: Sequence[str], deadline: float, **options: Any) -> bytes:
    """Return all that git prints. The options are those of `git_output`."""
    with git_output(arguments, deadline, **options) as output:
        return output.read()


@contextmanager
def git_output(
    arguments: Sequence[str],
    deadline: float,
    *,
    stdin: bytes = b"",
    environment: Mapping[str, str] | None = None,
    config: Sequence[tuple[str, str]] = (),
    watched: bool = False,
) -> Iterator[BinaryIO]:
    """Run git until `deadline` on the monotonic clock, and give its output, which must be read to its end.

    If git fails, the output ends early and leaving the block raises. `config` travels in the environment, so it may
    be secret.
    """
    runner = _runner()
    with ExitStack() as stack:
        reader, writer = os.pipe()
        stack.callback(os.close, reader)
        stack.callback(os.close, writer)
        given = subprocess.DEVNULL
        if stdin:  # through a pipe, git would wait for this process every few kilobytes
            file = stack.enter_context(tempfile.TemporaryFile())
            file.write(stdin)
            file.seek(0)
            given = file.fileno()
        handle = runner.execute(
            [*(_WATCHDOG if watched else ()), "git", *arguments],
            istream=reader if watched else given,
            as_process=True,
            env={**_ALWAYS, **_user_home(), **_as_environment(config), **(environment or {})},
            start_new_session=True,  # with no terminal, ssh cannot prompt either
        )
        process = handle.proc
        pipe, process.stdout = stack.enter_context(process.stdout), None  # so that `communicate` leaves it to us
        thread = stack.enter_context(ThreadPoolExecutor(1, "git"))
        stack.callback(_kill, process)
        attended = thread.submit(_attend, process, deadline)
        yield io.BufferedReader(_UnhurriedPipe(pipe.fileno()), _PIPE_BYTES)
        errors = attended.result()
    # git skips a damaged ref with only a warning, which would leave its branch unscanned.
    if process.returncode or b"ignoring broken ref" in errors:
        raise RepositoryError(_cause(errors) or f"git ended with status {process.returncode}")


def _attend(process: "subprocess.Popen[bytes]", deadline: float) -> bytes:
    """End git at the deadline, and return its error messages."""
    try:
        return process.communicate(timeout=max(deadline - time.monotonic(), 0))[1]
    except subprocess.TimeoutExpired:
        raise TimeLimitError("git passed the time limit") from None
    finally:
        _kill(process)


def _kill(process: "subprocess.Popen[bytes]") -> None:
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


class _UnhurriedPipe(io.RawIOBase):
    """Reads a pipe, and pauses after a short read so that more can gather in it."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._last_size = descriptor, _PIPE_BYTES
        with suppress(OSError, AttributeError):  # the system may not allow it
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._last_size < _SHORT_READ_BYTES:
            time.sleep(_PAUSE_SECONDS)
        size = os.readv(self._descriptor, [buffer])
        self._last_size = size if size < len(buffer) else _PIPE_BYTES
        return size


def _runner() -> Any:
    try:
        from git import Git
    except ImportError:
        raise ScannerError("git is not on the PATH: install it") from None
    # GitPython can add to the environment but not take from it.
    for name in list(os.environ):
        if name in _INHERITED or name.startswith(_INHERITED_PREFIXES):
            os.environ.pop(name, None)
    _check_version(os.environ.get("PATH"))
    return Git("/")


@cache
def _check_version(search_path: str | None) -> None:
    """Refuse a git that is too old. The argument only makes the check run once for each `PATH`."""
    answer = subprocess.run(["git", "version"], stdin=subprocess.DEVNULL, capture_output=True, cwd="/").stdout
    found = re.search(rb"(\d+)\.(\d+)", answer)
    if found and (int(found[1]), int(found[2])) < OLDEST_GIT:
        raise ScannerError(f"git {found[0].decode()} is too old: install {OLDEST_GIT[0]}.{OLDEST_GIT[1]} or later")


def _user_home() -> dict[str, str]:
    return {"HOME": os.environ[USER_HOME]} if USER_HOME in os.environ else {}


def _as_environment(config: Sequence[tuple[str, str]]) -> dict[str, str]:
    first = int(os.environ.get("GIT_CONFIG_COUNT") or 0)
    environment = {"GIT_CONFIG_COUNT": str(first + len(config))}
    for number, (key, value) in enumerate(config, first):
        environment |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return environment


def _cause(errors: bytes) -> str:
    """Return git's error messages on one line, without its hints."""
    lines = [line.strip() for line in errors.decode(errors="replace").splitlines()]
    advice = ("hint:", "Cloning into", "Please make sure you have", "and the repository exists")
    kept = [line.removeprefix("fatal: ").removeprefix("error: ") for line in lines if not line.startswith(advice)]
    return "; ".join(dict.fromkeys(filter(None, kept)))[:500]
