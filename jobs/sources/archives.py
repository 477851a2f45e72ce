"""The one walk over archives, compressed files and git's packs. They are known by content and opened in memory."""

import bz2
import gzip
import io
import lzma
import re
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Protocol

from jobs.sources import deltas
from registry.findings.results import INSIDE

# Set by judgement, well above what real fat jars need.
MAX_BLOB_BYTES = 256 << 20  # of one file, packed or unpacked
MAX_HELD_BYTES = 512 << 20  # of one file and the zips around it, which are in memory together
MAX_TOTAL_BYTES = 2 << 30  # of all that one file unpacks to,
MAX_RATIO = 100  # which may be this many times its size,
ALWAYS_ALLOWED_BYTES = 128 << 20  # or this much, however small it is
MAX_MEMBERS = 250_000
MAX_DEPTH = 8

TOO_LARGE = f"larger than the limit of {MAX_BLOB_BYTES >> 20} MiB"
DAMAGED = "a damaged archive"
ENCRYPTED = "encrypted"
UNSUPPORTED = "packed in a format that scanner cannot open"
NO_BASE = "a git pack or bundle with changes to objects that scanner cannot find in it"
OVERLAPPING = "an archive whose members overlap"

# 7z, RAR, Zstandard, LZ4, compress, lzip, Debian and RPM packages, cabinets, Mercurial bundles and pack200.
_UNSUPPORTED = re.compile(
    rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|\x04\x22\x4d\x18|\x1f\x9d[\x89-\x90]|LZIP\x01|!<arch>\ndebian"
    rb"|\xed\xab\xee\xdb|MSCF\0|HG10(?:UN|GZ|BZ)|HG20\0|\xca\xfe\xd0\x0d"
)
_COMPRESSED = re.compile(
    rb"(?P<gzip>\x1f\x8b\x08)|(?P<bzip2>BZh\d1AY&SY)|(?P<xz>\xfd7zXZ\0|\x5d\0\0[^\0]\0|\x5d\0\0\0[\x01-\x04])"
)
_DECOMPRESSORS: dict[str | None, Callable[..., "_Readable"]] = {"gzip": gzip.open, "bzip2": bz2.open, "xz": lzma.open}
_ZIP_MEMBER, _ZIP_LISTED, _ZIP_END = b"PK\3\4", b"PK\1\2", b"PK\5\6"
_ZLIB_START = b"\x78"
_ZIP_END_BYTES = 22 + 0xFFFF  # with the longest comment
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)  # `zipfile` unpacks the others with no bound on memory
_TAR_MAGIC = re.compile(rb".{257}ustar(?:\x0000|  \0)", re.DOTALL)
_PAX_FIELD = re.compile(rb"(?:\A|\n)\d{1,9} (path|size|GNU\.sparse\.\w{1,20})=([^\n]*)")
_GIT_PACK = re.compile(rb"(?:# v\d git bundle\n.*?\n\n)?PACK\0\0\0[\2\3](.{4})", re.DOTALL)
# An object's type and size, then for type 6 or 7 the offset or the id of the object that it differs from.
_GIT_OBJECT = re.compile(
    rb"(?=[\x60-\x6f\xe0-\xef])[\x80-\xff]*[\0-\x7f](?P<distance>[\x80-\xff]{0,9}[\0-\x7f])"
    rb"|(?=[\x70-\x7f\xf0-\xff])[\x80-\xff]*[\0-\x7f](?P<id>.{20}(?=\x78)|.{32})"
    rb"|[\x80-\xff]*[\0-\x7f]",
    re.DOTALL,
)
_ANY_START = re.compile(
    b"|".join(
        [*(kind.pattern for kind in (_UNSUPPORTED, _COMPRESSED, _TAR_MAGIC, _GIT_PACK)), _ZIP_MEMBER, _ZLIB_START]
    ),
    re.DOTALL,
)
_STEP_BYTES = 1 << 20
_ZLIB_STEP_BYTES = 1 << 14
_MAX_PATH_LENGTH = 4096
_PIECE_BYTES = 128  # what a piece of a delta counts for at least, since each takes time; set by judgement
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, struct.error),
    *(EOFError, OSError, ValueError, OverflowError, NotImplementedError, MemoryError),
)

Files = Iterator[tuple[str, bytes]]


class _Readable(Protocol):
    def read(self, size: int, /) -> bytes: ...


class _RefusedError(Exception):
    """One member cannot be read. The others still can."""


class _PastLimitError(Exception):
    """The whole walk must end."""


class _Stream:
    """The next `size` bytes of a stream, or all of them, after some that were already read."""

    def __init__(self, read: Callable[[int], bytes], size: int | None = None, head: bytes = b"") -> None:
        self._read, self._left, self._head = read, size, head

    def read(self, size: int, /) -> bytes:
        head, self._head = self._head[:size], self._head[size:]
        size -= len(head)
        if self._left is None:
            return head + self._read(size)
        data = self._read(size := min(size, self._left))
        self._left -= size
        if len(data) < size:
            raise EOFError
        return data


class Unpacker:
    """Walks one file, within the limits above."""

    def __init__(self, name: str, content: bytes) -> None:
        self.unread: dict[str, str] = {}  # the path of each part that could not be read, and why
        self._name, self._content = name, content
        self._allowed = min(max(MAX_RATIO * len(content), ALWAYS_ALLOWED_BYTES), MAX_TOTAL_BYTES)
        self._unpacked = self._members = 0

    def files(self) -> Files:
        """The path and content of each file in it, at any depth; or of the file itself, if it is no archive.

        A member's path is like `name!/lib/a.jar!/A.class`, and that of a compressed file like `A.java.gz!/A.java`.
        """
        try:
            with self._noting(self._name):
                if len(self._content) > MAX_BLOB_BYTES:
                    raise _RefusedError(TOO_LARGE)
                if _is_streamed(self._content):
                    yield from self._in_stream(self._name, io.BytesIO(self._content), 0, len(self._content))
                else:
                    yield from self._in_bytes(self._name, self._content, 0, 0)
        except _PastLimitError as error:
            self.unread = {self._name: str(error)}

    @contextmanager
    def _noting(self, path: str) -> Iterator[None]:
        try:
            yield
        except _RefusedError as error:
            self.unread[path] = str(error)
        except _DAMAGE:
            self.unread[path] = DAMAGED

    def _in_stream(self, path: str, stream: _Readable, depth: int, held: int, compressed: bool = False) -> Files:
        """Walk a file as it is unpacked. Tars and compressed files are never in memory as a whole."""
        head = stream.read(tarfile.BLOCKSIZE)
        stream = _Stream(stream.read, head=head)
        if _TAR_MAGIC.match(head):
            yield from self._in_tar(path, stream, _deeper(depth), held)
        elif kind := _COMPRESSED.match(head):
            unpacked = self._counted(_DECOMPRESSORS[kind.lastgroup](stream))
            yield from self._in_stream(path, unpacked, _deeper(depth), held, compressed=True)
        else:
            yield from self._in_bytes(
                decompressed_path(path) if compressed else path, _whole(stream, held), depth, held
            )

    def _in_bytes(self, path: str, content: bytes, depth: int, held: int) -> Files:
        held += len(content)
        if _UNSUPPORTED.match(content):
            raise _RefusedError(UNSUPPORTED)
        if content.startswith(_ZIP_MEMBER):
            yield from self._in_zip(path, content, _deeper(depth), held)
        elif pack := _GIT_PACK.match(content):
            yield from self._in_git_pack(path, content, pack, _deeper(depth), held)
        elif _is_git_blob(content):
            blob = io.BytesIO(self._inflated(content, 0, held)[0].partition(b"\0")[2])
            yield from self._in_stream(self._member(path, "blob"), blob, _deeper(depth), held)
        elif (start := _start_of_appended_zip(content)) > 0:  # as in a jar that starts with a script
            yield path, content[:start]
            yield from self._in_zip(path, content, _deeper(depth), held)
        else:
            yield path, content

    def _in_zip(self, path: str, content: bytes, depth: int, held: int) -> Files:
        if content.count(_ZIP_LISTED) > MAX_MEMBERS:  # before `zipfile` makes an object of each
            raise _too_many()
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.compress_size for member in archive.infolist()) > len(content):
                raise _RefusedError(OVERLAPPING)
            if len(archive.infolist()) < _stated_members(content):  # `zipfile` stops early at a false length
                self.unread[path] = DAMAGED
            for member in archive.infolist():
                inner = self._member(path, member.filename)
                if not member.compress_size and not member.file_size:
                    continue
                with self._noting(inner), _opened(archive, member) as file:
                    self._count(len(head := file.read(_STEP_BYTES)))
                    if len(head) < _STEP_BYTES and is_plain(head):
                        _check_size(len(head), held)
                        yield inner, head
                    else:
                        yield from self._in_stream(inner, _Stream(self._counted(file).read, head=head), depth, held)

    def _in_tar(self, path: str, stream: _Readable, depth: int, held: int) -> Files:
        """`tarfile`'s own walk would take a damaged header for the end, fill in sparse members and trust any size."""
        fields: dict[bytes, bytes] = {}  # what extended headers say of the next member
        while block := stream.read(tarfile.BLOCKSIZE):
            if not block.strip(b"\0"):  # another tar may follow the end of this one
                continue
            header = tarfile.TarInfo.frombuf(block, "utf-8", "surrogateescape")
            size = 0 if header.isdir() or header.islnk() or header.issym() else int(fields.pop(b"size", header.size))
            if size < 0:
                raise EOFError
            if header.type == tarfile.GNUTYPE_SPARSE or any(key.startswith(b"GNU") for key in fields):
                raise _RefusedError("a tar with a sparse member")
            data = _Stream(stream.read, size)
            inner = self._member(path, fields.get(b"path", b"").decode(errors="surrogateescape") or header.name)
            if header.type == tarfile.GNUTYPE_LONGNAME:
                fields[b"path"] = data.read(_STEP_BYTES).rstrip(b"\0")
            elif header.type == tarfile.XHDTYPE:
                fields |= dict(_PAX_FIELD.findall(data.read(_STEP_BYTES)))
            elif header.type not in (tarfile.GNUTYPE_LONGLINK, tarfile.XGLTYPE):
                fields = {}
                if size:
                    with self._noting(inner):
                        yield from self._in_stream(inner, data, depth, held)
            while data.read(_STEP_BYTES):
                pass
            stream.read(-size % tarfile.BLOCKSIZE)

    def _in_git_pack(self, path: str, content: bytes, pack: re.Match[bytes], depth: int, held: int) -> Files:
        """Its objects are kept until its end, since any may be the base of a later one."""
        objects: dict[int, bytes] = {}  # by where they start
        end = pack.end()
        for number in range(int.from_bytes(pack[1])):
            if not (head := _GIT_OBJECT.match(content, start := end)):
                raise EOFError
            data, end = self._inflated(content, head.end(), held)
            with self._noting(inner := self._member(path, f"object-{number}")):
                if head["distance"] and (base := start - deltas.distance_of(head["distance"])) in objects:
                    data = self._applied(objects[base], data, held)
                elif head["distance"] or head["id"]:
                    self.unread[path] = NO_BASE
                    yield inner, data  # its new text is all that can be read
                    continue
                objects[start] = data
                held += len(data)
                yield from self._in_stream(inner, io.BytesIO(data), depth, held)

    def _applied(self, base: bytes, delta: bytes, held: int) -> bytes:
        pieces = deltas.pieces_of(base, delta)

        def read(_: int) -> bytes:
            self._count(max(len(piece := next(pieces, b"")), _PIECE_BYTES))
            return piece

        return _whole(_Stream(read), held)

    def _inflated(self, data: bytes, start: int, held: int) -> tuple[bytes, int]:
        """Return the content of the zlib stream at `start`, and the offset of its end."""
        inflater = zlib.decompressobj()

        def read(_: int) -> bytes:
            nonlocal start
            while not inflater.eof:
                if not (step := data[start : start + _ZLIB_STEP_BYTES]):
                    raise EOFError
                start += len(step)
                if content := inflater.decompress(step):
                    return content
            return b""

        return _whole(self._counted(_Stream(read)), held), start - len(inflater.unused_data)

    def _member(self, archive: str, name: str) -> str:
        """Count a member, and return its path."""
        self._members += 1
        if self._members > MAX_MEMBERS:
            raise _too_many()
        path = archive + INSIDE + name.removeprefix("./").lstrip("/")[-_MAX_PATH_LENGTH:]
        self._count(len(path))
        return path

    def _counted(self, stream: _Readable) -> _Readable:
        def read(size: int) -> bytes:
            data = stream.read(size)
            self._count(len(data))
            return data

        return _Stream(read)

    def _count(self, size: int) -> None:
        self._unpacked += size
        if self._unpacked > self._allowed:
            raise _PastLimitError(f"an archive that unpacks to more than its limit of {self._allowed >> 20:,} MiB")


def is_plain(content: bytes) -> bool:
    """Whether it is certain that this is no archive, so that an `Unpacker` would yield it as it is."""
    return len(content) <= MAX_BLOB_BYTES and not _ANY_START.match(content) and _start_of_appended_zip(content) < 0


def decompressed_path(path: str) -> str:
    """`src/A.java.gz` gives `src/A.java.gz!/A.java`."""
    name = path.rpartition("/")[2]
    return path + INSIDE + (name.rpartition(".")[0] or name)


def _opened(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise _RefusedError(ENCRYPTED)
    if member.compress_type not in _ZIP_METHODS:
        raise _RefusedError(UNSUPPORTED)
    if member.file_size > MAX_TOTAL_BYTES:
        raise _RefusedError(TOO_LARGE)
    return archive.open(member)


def _whole(stream: _Readable, held: int) -> bytes:
    content = io.BytesIO()
    while data := stream.read(_STEP_BYTES):
        content.write(data)
        _check_size(content.tell(), held)
    return content.getvalue()


def _check_size(size: int, held: int) -> None:
    if size > MAX_BLOB_BYTES:
        raise _RefusedError(TOO_LARGE)
    if size + held > MAX_HELD_BYTES:
        raise _RefusedError(f"with the archives around it, larger than the limit of {MAX_HELD_BYTES >> 20} MiB")


def _deeper(depth: int) -> int:
    if depth == MAX_DEPTH:
        raise _RefusedError(f"nested in more than the limit of {MAX_DEPTH} archives")
    return depth + 1


def _too_many() -> _PastLimitError:
    return _PastLimitError(f"an archive with more than the limit of {MAX_MEMBERS:,} members")


def _is_streamed(content: bytes) -> bool:
    return bool(_TAR_MAGIC.match(content) or _COMPRESSED.match(content))


def _start_of_appended_zip(content: bytes) -> int:
    """Where the members start in a file that ends in a zip, or else -1."""
    last_byte = content.rfind(_ZIP_END[-1], -_ZIP_END_BYTES)  # far quicker to seek, and text has none
    end = content.rfind(_ZIP_END, -_ZIP_END_BYTES, last_byte + 1)
    # The end record closes with the length of the comment that follows it.
    if end < 0 or end + 22 + int.from_bytes(content[end + 20 : end + 22], "little") != len(content):
        return -1
    return content.find(_ZIP_MEMBER)


def _stated_members(content: bytes) -> int:
    """How many members a zip's end record says it has. It says at most 65,535, which then means any number."""
    return int.from_bytes(content[content.rfind(_ZIP_END) + 10 :][:2], "little") % 0xFFFF


def _is_git_blob(content: bytes) -> bool:
    try:
        return content[:1] == _ZLIB_START and zlib.decompressobj().decompress(content[:_ZLIB_STEP_BYTES], 5) == b"blob "
    except zlib.error:
        return False
