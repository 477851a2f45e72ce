"""What a command costs with all the processes that it starts. Linux only."""

import itertools
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

_SAMPLE_SECONDS = 0.1
_TREE_EVERY = 5  # samples; finding it reads a file for each of Ray's hundreds of threads, on the cores being timed
_MEMORY_EVERY = 10  # samples; reading it walks each process's page tables
_CLOSE_SAMPLE_SECONDS = 0.01


@dataclass(frozen=True)
class Cost:
    returncode: int
    output: str
    wall_seconds: float
    cpu_seconds: float
    peak_bytes: int  # of all processes at once, with shared pages counted once
    peak_open_files: int


@dataclass(frozen=True)
class _Sample:
    parent: int
    own_seconds: float
    waited_seconds: float  # of the children that it has waited for
    ignores_children: bool  # then the kernel discards their times
    resident_bytes: int


def measure(
    command: Sequence[str | Path],
    environment: Mapping[str, str] | None = None,
    max_bytes: float = float("inf"),
    closely: bool = False,
) -> Cost:
    """Nobody waits for Ray's workers, so `getrusage` misses them. They are sampled while they live.

    A process that holds more than `max_bytes` is killed. With `closely` a brief peak of memory is seen too, but the
    sampling takes much of a core, so the wall time means little.
    """
    seen: dict[int, _Sample] = {}
    memory = files = 0
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        start = time.monotonic()
        process = subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | dict(environment or {}))
        ended = threading.Thread(target=os.waitid, args=(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT))
        ended.start()
        for turn in itertools.count():
            if closely or turn % _TREE_EVERY == 0:
                tree = _tree(process.pid)
            for pid in tree:
                with suppress(OSError):
                    sample = _sample(pid)
                    # One that outlives its parent is given another, and would no longer count.
                    seen[pid] = replace(sample, parent=seen.get(pid, sample).parent)
                    if seen[pid].resident_bytes > max_bytes:
                        os.kill(pid, signal.SIGKILL)
            if len(tree) == 1:  # it shares with nobody, and walking gigabytes of pages would slow it down
                memory = max(memory, seen[process.pid].resident_bytes)
            elif closely or turn % _MEMORY_EVERY == 0:
                usage = [
                    _memory_and_files(pid) for pid in tree if pid in seen and not _borrows_memory(pid, seen[pid].parent)
                ]
                memory, files = max(memory, sum(m for m, _ in usage)), max(files, sum(f for _, f in usage))
            # This leaves it unreaped, so that the last sample holds all of its own time.
            ended.join(_CLOSE_SAMPLE_SECONDS if closely else _SAMPLE_SECONDS)
            if not ended.is_alive():
                break
        wall = time.monotonic() - start
        seen[process.pid] = _sample(process.pid)
        output.seek(0)
        return Cost(process.wait(), output.read(), wall, _cpu_seconds(process.pid, seen), memory, files)


def _sample(pid: int) -> _Sample:
    fields = Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(")")[2].split()
    user, system, child_user, child_system = (int(field) / os.sysconf("SC_CLK_TCK") for field in fields[11:15])
    ignored = bool(int(fields[30]) >> (signal.SIGCHLD - 1) & 1)
    resident = int(fields[21]) * os.sysconf("SC_PAGE_SIZE")
    return _Sample(int(fields[1]), user + system, child_user + child_system, ignored, resident)


def _cpu_seconds(root: int, seen: Mapping[int, _Sample]) -> float:
    """What the kernel has added up for `root`, and the samples of the processes whose parents never wait."""
    return sum(
        sample.own_seconds + sample.waited_seconds
        for pid, sample in seen.items()
        if pid == root or (sample.parent in seen and seen[sample.parent].ignores_children)
    )


def _tree(root: int) -> list[int]:
    pids = [root]
    for pid in pids:
        with suppress(OSError):
            for thread in Path(f"/proc/{pid}/task").iterdir():
                pids += map(int, (thread / "children").read_text().split())
    return pids


def _borrows_memory(pid: int, parent: int) -> bool:
    """Whether it still runs in its parent's memory, as a child does until it starts its program."""
    with suppress(OSError):
        return Path(f"/proc/{pid}/statm").read_text() == Path(f"/proc/{parent}/statm").read_text()
    return False


def _memory_and_files(pid: int) -> tuple[int, int]:
    with suppress(OSError, IndexError):
        kilobytes = Path(f"/proc/{pid}/smaps_rollup").read_text().split("Pss:")[1].split()[0]
        return int(kilobytes) * 1024, len(list(Path(f"/proc/{pid}/fd").iterdir()))
    return 0, 0
