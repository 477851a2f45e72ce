"""The Java files of a repository or folder, named by content."""

import hashlib
from dataclasses import dataclass, field
from typing import NamedTuple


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
    skipped: dict[str, str] = field(default_factory=dict)  # path: why it holds no Java of this repository
    unread: dict[str, str] = field(default_factory=dict)  # path: why Java that it may hold is out of reach


SYMLINK = "a symbolic link"
SUBMODULE = "a submodule"


def is_java(name: str) -> bool:
    return name[-5:].lower() == ".java"


def blob_id(content: bytes, like: str = "") -> str:
    """git's id for this content, in the hash function of the id `like`."""
    digest = hashlib.new("sha256" if len(like) == 64 else "sha1", b"blob %d\0" % len(content), usedforsecurity=False)
    digest.update(content)
    return digest.hexdigest()


def too_large(limit: int) -> str:
    return f"larger than the limit of {limit >> 20} MiB"
