"""Gets a batch read although workers die, so that a file which kills them costs no other file."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from jobs.scan.faults import WorkerError
from jobs.scan.outcomes import BatchResult, Lost, Outcome

_FAILURES_IN_A_ROW = 3  # after so many the workers are at fault, not the files; set by judgement

Attempt = Callable[[Any], BatchResult]  # has a worker read these sources, or raises `WorkerError`


def with_retries(attempt: Attempt, sources: Any, fetch: Callable[[], Sequence[bytes | None]]) -> BatchResult:
    """Try the sources, then their bytes from `fetch`, and then each file alone."""
    with suppress(WorkerError):
        return attempt(sources)
    contents = fetch()
    with suppress(WorkerError):
        return attempt(contents)
    return _one_by_one(attempt, contents)


def _one_by_one(attempt: Attempt, contents: Sequence[bytes | None]) -> BatchResult:
    """Find the file that workers fail on, and read the others."""
    outcomes: list[Outcome] = []
    seconds, failures = 0.0, 0
    for content in contents:
        if failures == _FAILURES_IN_A_ROW:
            outcomes.append(outcomes[-1])
            continue
        start = time.monotonic()
        try:
            batch = attempt([content])
            failures = 0
        except WorkerError as error:
            batch = BatchResult([Lost(str(error))], time.monotonic() - start)
            failures += 1
        outcomes += batch.outcomes
        seconds += batch.seconds
    return BatchResult(outcomes, seconds)
