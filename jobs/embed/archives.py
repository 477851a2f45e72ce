"""Reads a zip, jar or tar.gz as one tree, with its modes and links, and refuses one that is unsafe to unpack.

A scan takes what it can from any archive. A delivery must be the whole tree, so here any doubt is an error.
"""

import gzip
import hashlib
import io
import os
import re
import shutil
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from jobs.sources.archives import MAX_MEMBERS, MAX_TOTAL_BYTES
from model.errors import ScannerError
from registry.marks.trees import VERSION_CONTROL, ItemKind, tree_digest

ZIP_SUFFIXES = (".zip", ".jar")
TAR_SUFFIXES = (".tar.gz", ".tgz")

_MAX_NAME_BYTES = 4096  # of a path, and of a link's text
_MAX_DEPTH = 200  # folders within folders, which Python makes and removes by recursion
_MAX_HEADER_BYTES = 1 << 20  # of all that a tar holds between two members' contents, or after the last
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # `zipfile` unpacks the others with no bound on memory
_UNIX = 3  # a zip member's `create_system`
_ESCAPING = re.compile(r"^[/\\]|^[A-Za-z]:|(^|[/\\])\.\.([/\\]|$)|\0")
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError)
_BAD_VALUES = (ValueError, OverflowError, NotImplementedError, RecursionError)


class ArchiveError(ScannerError):
    """An archive is damaged, unsafe or past a limit."""


@dataclass(frozen=True)
class _Member:
    name: str
    kind: ItemKind
    mode: int
    size: int
    content: IO[bytes]  # of a file, or the text of a link
    same_as: str | None = None  # for a tar's hard link, the earlier file that has its content


def is_archive(path: Path) -> bool:
    """Whether the name is that of an archive."""
    return path.name.lower().endswith(ZIP_SUFFIXES + TAR_SUFFIXES)


def is_zip(path: Path) -> bool:
    return path.name.lower().endswith(ZIP_SUFFIXES)


def require_safe(name: str) -> None:
    if _ESCAPING.search(name):
        raise ArchiveError(f"the name {name[:200]} could lead out of the folder that it is unpacked in")
    if len(os.fsencode(name)) > _MAX_NAME_BYTES or name.count("/") > _MAX_DEPTH:
        raise ArchiveError(f"the name {name[:200]}... is too long")


def require_within_limits(members: int, size: int) -> None:
    if members > MAX_MEMBERS or size > MAX_TOTAL_BYTES:
        raise ArchiveError(f"an archive may hold {MAX_MEMBERS:,} members and {MAX_TOTAL_BYTES >> 30} GiB at most")


def unpack(archive: Path, root: Path) -> None:
    """Fill an empty folder. Links are made last, so that nothing is written through one."""
    links = {}
    with _Tree(archive) as tree:
        for member in tree.members():
            path = root / member.name
            (path if member.kind is ItemKind.FOLDER else path.parent).mkdir(parents=True, exist_ok=True)
            if member.kind is ItemKind.LINK:
                links[path] = _link_text(member)
                continue
            if member.kind is ItemKind.FILE:
                content = (root / member.same_as).open("rb") if member.same_as else member.content
                with content, path.open("xb") as file:
                    shutil.copyfileobj(content, file)
            path.chmod(member.mode | (stat.S_IRWXU if member.kind is ItemKind.FOLDER else stat.S_IRUSR))
    for path, text in links.items():
        path.symlink_to(os.fsdecode(text))


def archive_digest(archive: Path) -> str:
    """Return the digest that a receipt states for the tree in an archive. Nothing is written."""
    found: dict[str, tuple[ItemKind, str]] = {}
    with _Tree(archive) as tree:
        for member in tree.members():
            if member.kind is ItemKind.LINK:
                found[member.name] = member.kind, hashlib.sha256(_link_text(member)).hexdigest()
            elif member.same_as:
                found[member.name] = found[member.same_as]
            elif member.kind is ItemKind.FILE:
                digest = hashlib.sha256()
                while data := member.content.read(io.DEFAULT_BUFFER_SIZE):
                    digest.update(data)
                found[member.name] = member.kind, digest.hexdigest()
    return tree_digest((name, kind, digest) for name, (kind, digest) in found.items())


class _Tree:
    """Checks an archive's members against each other. As a context, it reports damage as an `ArchiveError`."""

    def __init__(self, archive: Path) -> None:
        self._archive = archive
        self._kinds: dict[str, ItemKind] = {}
        self._sizes: dict[str, int] = {}  # of the files

    def __enter__(self) -> "_Tree":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, _DAMAGE + _BAD_VALUES):
            raise ArchiveError("it is damaged, or is not the kind of archive that its name says") from None

    def members(self) -> Iterator[_Member]:
        """Each member under its plain name, apart from version control."""
        total = 0
        with self._archive.open("rb") as file:
            for count, member in enumerate(_in_zip(file) if is_zip(self._archive) else _in_tar(file), 1):
                name, same_as = _plain(member.name), member.same_as and _plain(member.same_as)
                size = self._sizes.get(same_as, 0) if same_as else member.size
                total += size
                require_within_limits(max(count, len(self._kinds)), total)
                if (not name and member.kind is ItemKind.FOLDER) or VERSION_CONTROL & set(name.lower().split("/")):
                    continue
                if not name or member.kind is ItemKind.SPECIAL or (same_as is not None and same_as not in self._sizes):
                    raise ArchiveError(f"{member.name[:200]} is not a plain file, a folder or a symbolic link")
                self._claim(name, member.kind)
                if member.kind is ItemKind.FILE:
                    self._sizes[name] = size
                yield _Member(name, member.kind, member.mode & 0o777, size, member.content, same_as)

    def _claim(self, name: str, kind: ItemKind) -> None:
        """Only a folder may be named twice, or hold other members."""
        while name and name not in self._kinds:
            self._kinds[name] = kind
            name, kind = name.rpartition("/")[0], ItemKind.FOLDER
        if name and not (self._kinds[name] is kind is ItemKind.FOLDER):
            raise ArchiveError(f"it holds {name[:200]} twice, or both as a folder and as something else")


def _plain(name: str) -> str:
    """`./src//A.java` gives `src/A.java`."""
    require_safe(name)
    return "/".join(part for part in name.split("/") if part not in ("", "."))


def _link_text(member: _Member) -> bytes:
    text = member.content.read(_MAX_NAME_BYTES)
    if not 0 < len(text) < _MAX_NAME_BYTES or b"\0" in text:
        raise ArchiveError(f"the link {member.name[:200]} is damaged")
    return text


def _in_zip(file: IO[bytes]) -> Iterator[_Member]:
    try:
        # Java and macOS write UTF-8 names without always saying so.
        archive = zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        archive = zipfile.ZipFile(file)
    entries = archive.infolist()
    require_within_limits(len(entries), sum(max(entry.file_size, entry.compress_size) for entry in entries))
    for entry in entries:
        if entry.flag_bits & 1 or entry.compress_type not in _ZIP_METHODS or entry.header_offset < 0:
            raise ArchiveError(f"{entry.filename[:200]} is encrypted, damaged, or compressed otherwise than by deflate")
        unix = entry.create_system == _UNIX
        name = entry.orig_filename if unix else entry.orig_filename.replace("\\", "/")
        mode = entry.external_attr >> 16 if unix else 0
        kind = ItemKind.FOLDER if name.endswith("/") else ItemKind.LINK if stat.S_ISLNK(mode) else ItemKind.FILE
        with archive.open(entry) as content:
            yield _Member(
                name, kind, mode & 0o777 or (0o755 if name.endswith("/") else 0o644), entry.file_size, content
            )


class _BoundedGzip(io.RawIOBase):
    """Gives `left` bytes at most, since `tarfile` reads a header of any size into memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._unpacked, self.left = gzip.GzipFile(fileobj=file), _MAX_HEADER_BYTES

    def read(self, size: int = -1, /) -> bytes:
        data = self._unpacked.read(size)
        self.left -= len(data)
        if self.left < 0:
            raise tarfile.ReadError
        return data


def _in_tar(file: IO[bytes]) -> Iterator[_Member]:
    stream = _BoundedGzip(file)
    with tarfile.open(fileobj=stream, mode="r|", bufsize=tarfile.BLOCKSIZE) as archive:
        for entry in archive:
            if entry.size < 0:
                raise tarfile.ReadError
            stream.left = entry.size + _MAX_HEADER_BYTES
            kind, content = ItemKind.FOLDER if entry.isdir() else ItemKind.SPECIAL, None
            if entry.issym():
                kind, content = ItemKind.LINK, io.BytesIO(os.fsencode(entry.linkname))
            elif entry.islnk():
                kind = ItemKind.FILE
            elif entry.isreg():
                kind, content = ItemKind.FILE, archive.extractfile(entry)  # type: ignore[assignment]
            same_as = entry.linkname if entry.islnk() else None
            yield _Member(entry.name, kind, entry.mode, entry.size, content or io.BytesIO(), same_as)
    # `tarfile` takes a damaged header for the end, and gzip checks its checksum only at its own end.
    while rest := stream.read(tarfile.RECORDSIZE):
        if rest.strip(b"\0"):
            raise tarfile.ReadError
