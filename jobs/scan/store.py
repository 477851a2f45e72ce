"""Outcomes by blob, kept so that no blob is screened or parsed twice. A cache: deleting it loses only time.

Each outcome has a checksum, and one that fails it is made again. A file that SQLite finds damaged starts afresh.
"""

import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TypeVar

from jobs.scan.method import ReadingMethod
from jobs.scan.outcomes import Lost, Outcome, decode, encode
from jobs.scan.screening import ScreeningMethod
from jobs.sources.listing import batches
from model.errors import ScannerError

_KEYS_AT_ONCE = 500  # below the 999 parameters that some builds of SQLite allow
_CHECKSUM_BYTES = 4
# Keys are random, so one write rewrites much of the index. What the screen found waits until one of these is reached.
_MOST_WAITING, _LONGEST_WAIT_SECONDS = 30_000, 20  # set by judgement
_NOT_DAMAGE = ("FULL", "IOERR", "CANTOPEN", "READONLY", "PERM", "BUSY", "LOCKED", "NOMEM")  # SQLite's names of errors
_SIZE = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
_SCHEMA = """
PRAGMA page_size = 16384;
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS readings (
    age INTEGER PRIMARY KEY,
    key BLOB NOT NULL UNIQUE,  -- the method's key, then the blob's id
    kind INTEGER NOT NULL,
    data BLOB NOT NULL  -- a checksum, then the outcome
);
"""

AnyMethod = ReadingMethod | ScreeningMethod
T = TypeVar("T")


@dataclass(frozen=True)
class Claim:
    known: dict[str, Outcome] = field(default_factory=dict)
    mine: list[str] = field(default_factory=list)  # for the caller to read and `put`
    others: set[threading.Event] = field(default_factory=set)  # each set when another thread has done its part


class Store:
    """Shared by the threads of one scan."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._closed = False
        self._waiting: dict[bytes, Outcome] = {}  # put, and not yet written
        self._written_at = time.monotonic()
        self._claimed: dict[bytes, threading.Event] = {}
        with self._using():
            self._database = sqlite3.connect(path, check_same_thread=False)
            self._or_reset(lambda: self._database.executescript(_SCHEMA))

    @contextmanager
    def owner(self) -> Iterator[threading.Event]:
        """Give an owner for claims. Those that it still has at the end are given up, and it is set."""
        owner = threading.Event()
        try:
            yield owner
        finally:
            with self._lock:
                self._claimed = {key: other for key, other in self._claimed.items() if other is not owner}
            owner.set()

    def claim(self, method: AnyMethod, blobs: Iterable[str], owner: threading.Event) -> Claim:
        """Split blobs into those that are stored, those that another thread is reading, and the caller's."""
        prefix = method.key
        keys = {prefix + bytes.fromhex(blob): blob for blob in blobs}
        claim = Claim()
        with self._using():
            claim.known.update({keys.pop(key): self._waiting[key] for key in keys.keys() & self._waiting.keys()})
            for key, kind, data in self._or_reset(lambda: list(self._select(sorted(keys)))):
                well_formed = key in keys and isinstance(kind, int) and isinstance(data, bytes)
                if well_formed and data == _with_checksum(key, kind, data[_CHECKSUM_BYTES:]):
                    claim.known[keys.pop(key)] = decode(kind, data[_CHECKSUM_BYTES:])
            for key, blob in keys.items():
                reader = self._claimed.setdefault(key, owner)
                if reader is owner:
                    claim.mine.append(blob)
                else:
                    claim.others.add(reader)
        return claim

    def put(self, method: AnyMethod, outcomes: Mapping[str, Outcome]) -> None:
        """Keep these outcomes, and end the claims on their blobs."""
        prefix = method.key
        by_key = {prefix + bytes.fromhex(blob): each for blob, each in outcomes.items()}
        lasting = {key: each for key, each in by_key.items() if not isinstance(each, Lost)}
        with self._using():
            for key in by_key:
                self._claimed.pop(key, None)
            if not isinstance(method, ScreeningMethod):
                self._write(lasting, lasting)
                return
            self._waiting |= lasting
            if len(self._waiting) >= _MOST_WAITING or time.monotonic() > self._written_at + _LONGEST_WAIT_SECONDS:
                self._write_waiting()

    def trim(self, max_bytes: int) -> None:
        """Drop the oldest readings until the rest fit."""
        with self._using():
            self._write_waiting()
            self._or_reset(lambda: self._delete_oldest(max_bytes))

    def close(self) -> None:
        if not self._closed:
            with self._using():
                self._closed = True
                try:
                    self._write_waiting()
                finally:
                    self._database.close()

    def _write_waiting(self) -> None:
        waiting, self._waiting, self._written_at = self._waiting, {}, time.monotonic()
        self._write(waiting, sorted(waiting))

    def _write(self, outcomes: Mapping[bytes, Outcome], keys: Collection[bytes]) -> None:
        if keys:
            self._or_reset(lambda: self._insert(_row(key, outcomes[key]) for key in keys))

    def _select(self, keys: list[bytes]) -> Iterator[tuple[bytes, int, bytes]]:
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            part = keys[start : start + _KEYS_AT_ONCE]
            query = f"SELECT key, kind, data FROM readings WHERE key IN ({','.join('?' * len(part))})"
            yield from self._database.execute(query, part)

    def _insert(self, rows: Iterable[tuple[bytes, int, bytes]]) -> None:
        """Many rows go in one statement, since after each statement this thread waits its turn to run Python."""
        with self._database:
            for part in batches(rows, lambda row: len(row[2]), max_files=_KEYS_AT_ONCE // 3):
                query = f"INSERT OR REPLACE INTO readings (key, kind, data) VALUES {','.join(['(?,?,?)'] * len(part))}"
                self._database.execute(query, list(chain.from_iterable(part)))

    def _delete_oldest(self, max_bytes: int) -> None:
        while (size := self._database.execute(_SIZE).fetchone()[0]) > max_bytes:
            oldest, newest = self._database.execute("SELECT min(age), max(age) FROM readings").fetchone()
            if oldest is None:
                break
            share = max(1 - max_bytes / size, 0.05)  # at least a twentieth, so that the loop ends soon
            last = oldest + int((newest - oldest) * share)
            with self._database:
                self._database.execute("DELETE FROM readings WHERE age <= ?", (last,))

    def _or_reset(self, action: Callable[[], T]) -> T:
        """Do something with the database, and if that shows it to be damaged, do it again with an empty one."""
        try:
            return action()
        except sqlite3.DatabaseError as error:
            if any(name in getattr(error, "sqlite_errorname", "") for name in _NOT_DAMAGE):
                raise
        self._database.close()
        for suffix in ("-wal", "-shm", ""):
            Path(f"{self._path}{suffix}").unlink(missing_ok=True)
        self._database = sqlite3.connect(self._path, check_same_thread=False)
        self._database.executescript(_SCHEMA)
        return action()

    @contextmanager
    def _using(self) -> Iterator[None]:
        with self._lock:
            if self._closed:  # a thread has outlived an interrupted scan, and SQLite's error would pass for damage
                raise CancelledError
            try:
                yield
            except sqlite3.Error as error:
                advice = "free some space, or delete that file, and run again"
                raise ScannerError(f"cannot use the cache {self._path} ({error}): {advice}") from None


def _row(key: bytes, outcome: Outcome) -> tuple[bytes, int, bytes]:
    kind, data = encode(outcome)
    return key, kind, _with_checksum(key, kind, data)


def _with_checksum(key: bytes, kind: int, data: bytes) -> bytes:
    """The data, after a checksum of the whole row."""
    return zlib.crc32(data, zlib.crc32(key, kind)).to_bytes(_CHECKSUM_BYTES) + data
