"""Outcomes by blob, kept so that no blob is screened or parsed twice. A cache: deleting it loses only time.

Each outcome has a checksum, and one that fails it is made again. A file that SQLite finds damaged starts afresh.
"""

import sqlite3
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from jobs.scan.method import ReadingMethod
from jobs.scan.outcomes import Lost, Outcome, decode, encode
from jobs.scan.screening import ScreeningMethod
from model.errors import ScannerError

_KEYS_AT_ONCE = 500  # below the 999 parameters that some builds of SQLite allow
_CHECKSUM_BYTES = 4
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
        self._claimed: dict[bytes, threading.Event] = {}
        with self._using():
            self._database = sqlite3.connect(path, check_same_thread=False)
            self._or_reset(lambda: self._database.executescript(_SCHEMA))

    @contextmanager
    def claim(self, method: AnyMethod, blobs: Iterable[str]) -> Iterator[Claim]:
        """Split blobs into those that are stored, those that another thread is reading, and the caller's."""
        keys = {method.key + bytes.fromhex(blob): blob for blob in blobs}
        claim, done = Claim(), threading.Event()
        with self._using():
            for key, kind, data in self._or_reset(lambda: list(self._select(list(keys)))):
                intact = isinstance(data, bytes) and data == _with_checksum(key, kind, data[_CHECKSUM_BYTES:])
                if intact and key in keys:
                    claim.known[keys.pop(key)] = decode(kind, data[_CHECKSUM_BYTES:])
            for key, blob in keys.items():
                reader = self._claimed.setdefault(key, done)
                if reader is done:
                    claim.mine.append(blob)
                else:
                    claim.others.add(reader)
        try:
            yield claim
        finally:
            with self._lock:
                for blob in claim.mine:
                    del self._claimed[method.key + bytes.fromhex(blob)]
            done.set()

    def put(self, method: AnyMethod, outcomes: Mapping[str, Outcome]) -> None:
        rows = [(method.key + bytes.fromhex(b), *encode(o)) for b, o in outcomes.items() if not isinstance(o, Lost)]
        checked = [(key, kind, _with_checksum(key, kind, data)) for key, kind, data in rows]
        with self._using():
            self._or_reset(lambda: self._insert(checked))

    def trim(self, max_bytes: int) -> None:
        """Drop the oldest readings until the rest fit."""
        with self._using():
            self._or_reset(lambda: self._delete_oldest(max_bytes))

    def close(self) -> None:
        if not self._closed:
            with self._using():
                self._closed = True
                self._database.close()

    def _select(self, keys: list[bytes]) -> Iterator[tuple[bytes, int, bytes]]:
        for start in range(0, len(keys), _KEYS_AT_ONCE):
            part = keys[start : start + _KEYS_AT_ONCE]
            query = f"SELECT key, kind, data FROM readings WHERE key IN ({','.join('?' * len(part))})"
            yield from self._database.execute(query, part)

    def _insert(self, rows: list[tuple[bytes, int, bytes]]) -> None:
        with self._database:
            self._database.executemany("INSERT OR REPLACE INTO readings (key, kind, data) VALUES (?, ?, ?)", rows)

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


def _with_checksum(key: bytes, kind: int, data: bytes) -> bytes:
    """The data, after a checksum of the whole row."""
    return zlib.crc32(data, zlib.crc32(ascii((key, kind)).encode())).to_bytes(_CHECKSUM_BYTES) + data
