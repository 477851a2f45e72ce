"""Guards the exit code of the real process. 1 is a verdict of `run` and `verify`, so no accident may produce it."""

import atexit
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from registry.addresses import without_secrets

CLEAN, FINDINGS, FATAL, NOT_SCANNED = _EXIT_CODES = range(4)

_INTENDED = 100  # added to the child's own exit code, to tell it from one that a library chose
_SAME_SIGNAL_SECONDS = 1  # Ctrl-C reaches the child twice: from the terminal, and passed on by its parent


def guarded(command: Callable[[], object], gives_verdict: bool) -> int:
    """Run the command, and return the code to exit with."""
    closed = [name for name in ("stdin", "stdout", "stderr") if getattr(sys, name) is None]
    for name in closed:  # or the next file to be opened would take its number, and get its output
        setattr(sys, name, open(os.devnull, "r+", errors="backslashreplace"))  # noqa: PTH123, SIM115
    if "stdout" in closed:
        _say("Error: standard output is closed: send it to a file or to /dev/null")
        return FATAL
    return _in_child(command) if gives_verdict else _exit_code_of(command)


def _exit_code_of(command: Callable[[], object]) -> int:
    """Run the command and return its exit code. An exception or unwritable output gives 2, not Python's 1 or 120."""
    code = FATAL
    try:
        command()
        code = 0
    except SystemExit as ending:
        if isinstance(ending.code, int) and ending.code in _EXIT_CODES:
            code = ending.code
        else:
            _say(f"Error: stopped with no verdict ({ending.code})")
    except BaseException:
        _say(f"{without_secrets(traceback.format_exc())}Error: scanner failed unexpectedly, and gives no verdict")
    for stream in (sys.stdout, sys.stderr):
        try:
            if not stream.closed:
                stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            code = FATAL
    return code


def _in_child(command: Callable[[], object]) -> int:
    """Run the command in a child process, and return the code to exit with.

    When its cluster dies, Ray ends the process from C++ with exit code 1, and no handler runs. Only a parent can
    correct that.
    """
    stops = {stop for stop in (signal.SIGINT, signal.SIGTERM) if signal.getsignal(stop) != signal.SIG_IGN}
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # if it is ignored, the child's exit code is lost
    signal.pthread_sigmask(signal.SIG_BLOCK, stops)  # until each process has its handlers
    try:
        reader, writer = os.pipe()
        child = os.fork()
    except OSError as error:
        _say(f"Error: cannot start a process: {error.strerror}")
        return FATAL
    if not child:
        os.close(writer)
        _exit_at_once(_INTENDED + _exit_code_of(lambda: _as_child(command, stops, reader)))

    def pass_on(stop: int, _: object) -> None:
        with suppress(ProcessLookupError):
            os.kill(child, stop)

    for stop in stops:
        signal.signal(stop, pass_on)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, stops)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if code - _INTENDED in _EXIT_CODES:
        return code - _INTENDED
    if code != FATAL:
        cause = f"signal {-code}" if code < 0 else "Ray or another library, as happens when Ray's cluster dies"
        _say(f"Error: ended with no verdict by {cause}: run the command again")
    return FATAL


def _as_child(command: Callable[[], object], stops: set[signal.Signals], reader: int) -> None:
    threading.Thread(target=_end_with_parent, args=(reader,), daemon=True).start()
    ignored_until = 0.0

    def interrupt(*_: object) -> None:
        nonlocal ignored_until
        if time.monotonic() >= ignored_until:
            ignored_until = time.monotonic() + _SAME_SIGNAL_SECONDS
            raise KeyboardInterrupt

    for stop in stops:
        signal.signal(stop, interrupt)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, stops)
    command()


def _exit_at_once(code: int) -> NoReturn:
    """Exit without freeing every object, and without waiting for threads, which may be waiting for a server."""
    atexit._run_exitfuncs()
    os._exit(code)


def _end_with_parent(reader: int) -> None:
    """Kill this process when the parent's end of the pipe closes, as it does even after `kill -9`."""
    os.read(reader, 1)
    os.kill(os.getpid(), signal.SIGKILL)


def _say(line: str) -> None:
    with suppress(OSError):
        os.write(2, f"{line}\n".encode(errors="backslashreplace"))
