"""What the workers make of one blob, and its bytes for the store and for the way back from a worker."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap
from typing import Any, NamedTuple

from model.reading.readings import Reading, Unread


@dataclass(frozen=True)
class Skipped(Unread):
    """The blob holds macOS's attributes of another file. If it is also named `._*`, no Java was missed."""


@dataclass(frozen=True)
class Lost(Unread):
    """The blob could not be read this time. It may be next time, so this outcome is never stored."""


class ScreenedFile(NamedTuple):
    """A blob itself, or a file inside it."""

    path: str  # what follows the blob's own path: nothing, or such as `!/com/A.java`
    blob: str
    size: int
    compiled: bool
    passed: bool


@dataclass(frozen=True)
class Screened:
    """What the screen found in a blob. For most blobs that is nothing."""

    files: Sequence[ScreenedFile] = ()  # those that passed, and the members that are extracted if their name says so
    unread: Sequence[tuple[str, str]] = ()  # a path as above, and the reason


Outcome = Reading | Screened | Unread
NOTHING = Screened()

_READING, _SCREENED = -1, -2
_OMISSIONS = (Unread, Skipped, Lost)


def encode(outcome: Outcome) -> tuple[int, bytes]:
    if isinstance(outcome, Reading):
        return _READING, outcome.to_bytes()
    if isinstance(outcome, Screened):
        found = outcome.files or outcome.unread
        return _SCREENED, json.dumps([outcome.files, outcome.unread]).encode() if found else b""
    return _OMISSIONS.index(type(outcome)), outcome.reason.encode()


def decode(kind: int, data: bytes) -> Outcome:
    if kind == _READING:
        return Reading.from_bytes(data)
    if kind != _SCREENED:
        return _OMISSIONS[kind](data.decode())
    if not data:
        return NOTHING
    files, unread = json.loads(data)
    return Screened(list(starmap(ScreenedFile, files)), list(map(tuple, unread)))


@dataclass(frozen=True)
class BatchResult:
    outcomes: Sequence[Outcome]
    seconds: float  # that workers spent on it, waiting left out

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it as bytes. Arrays would stay in Ray's object store for as long as their repository is open."""
        return _decode_batch, (list(map(encode, self.outcomes)), self.seconds)


def _decode_batch(outcomes: list[tuple[int, bytes]], seconds: float) -> BatchResult:
    return BatchResult(list(starmap(decode, outcomes)), seconds)


GONE = Lost("damaged, or changed while it was read")
