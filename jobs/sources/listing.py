"""A repository's files and omissions, which names count as Java, and how files are split into batches."""

import hashlib
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from model.java.source import MAX_FILE_BYTES
from registry.findings.results import Omission

SYMLINK = "a symbolic link"
SUBMODULE = "a submodule"
TOO_LARGE = f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB"

# Set by judgement. A scan's batch is one Ray task. Marking keeps a batch's syntax trees, about 30 times its bytes.
SCAN_BATCH_BYTES = 2 << 20
SCAN_BATCH_FILES = 1000
BATCH_BYTES = 1 << 20
# Each batch of the screen starts a git, so they are large. Tuned on three training repositories.
SCREEN_BATCH_BYTES = 64 << 20
SCREEN_BATCH_FILES = 6000
SENT_SCREEN_BATCH_BYTES = 16 << 20  # on a cluster, where a batch is in memory as a whole
FEWEST_SCREEN_BATCHES = 8  # of one repository, so that several cores share it

_SHA256_LENGTH = 64  # of an id in hexadecimal
_ZIP_FILES = (".zip", ".jar", ".war", ".ear", ".aar", ".srcjar")
_TAR_FILES = (".tar", ".tgz", ".tbz2", ".txz", ".tar.gz", ".tar.bz2", ".tar.xz", ".tar.zst")
_HOLDERS = (*_ZIP_FILES, *_TAR_FILES, ".7z", ".rar", ".java.gz", ".class", ".patch", ".diff")

T = TypeVar("T")


class File(NamedTuple):
    """One version of one path."""

    path: str  # bytes that are not UTF-8 stand as surrogates
    blob: str  # git's id for the content, also where no git holds it
    commit: str | None  # one that holds it; None for a file that is only on disk
    at_tip: bool = True


@dataclass(frozen=True)
class Listing:
    files: list[File] = field(default_factory=list)
    sizes: dict[str, int] = field(default_factory=dict)  # of each blob of `files`
    omissions: list[Omission] = field(default_factory=list)

    def in_batches(self, blobs: Iterable[str]) -> Iterator[list[str]]:
        return scan_batches(blobs, self.sizes.__getitem__)


def scan_batches(files: Iterable[T], size: Callable[[T], int]) -> Iterator[list[T]]:
    return batches(files, size, SCAN_BATCH_BYTES, SCAN_BATCH_FILES)


def batches(
    files: Iterable[T], size: Callable[[T], int] = attrgetter("size"), max_bytes: int = 0, max_files: float = math.inf
) -> Iterator[list[T]]:
    """Split files, in order, into lists of at most `max_bytes` (by default `BATCH_BYTES`) or of one larger file."""
    batch: list[T] = []
    total = 0
    for file in files:
        total += (added := size(file))
        if batch and (total > (max_bytes or BATCH_BYTES) or len(batch) == max_files):
            yield batch
            batch, total = [], added
        batch.append(file)
    if batch:
        yield batch


def is_java(name: str) -> bool:
    return name[-5:].lower() == ".java"


def is_macos_attributes(path: str) -> bool:
    """Whether it is named like `._A.java`, where macOS keeps the attributes of `A.java`. A scan still reads it."""
    return path.rpartition("/")[2].startswith("._")


def may_hold_java(name: str) -> bool:
    """Whether its name suggests Java. It is asked only where the content cannot tell."""
    return is_java(name) or name.lower().endswith(_HOLDERS)


def hash_name(any_id: str) -> str:
    return "sha256" if len(any_id) == _SHA256_LENGTH else "sha1"


def blob_id(content: bytes, like: str = "") -> str:
    """Return git's id for this content, made with the same hash function as the id `like`."""
    digest = blob_hasher(len(content), like)
    digest.update(content)
    return str(digest.hexdigest())


def blob_hasher(size: int, like: str = "") -> Any:
    new = hashlib.sha256 if len(like) == _SHA256_LENGTH else hashlib.sha1
    return new(b"blob %d\0" % size, usedforsecurity=False)
