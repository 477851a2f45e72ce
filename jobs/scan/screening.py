"""Opens each blob that is an archive, and puts every file to the screen."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import compress
from typing import TypeVar

import numpy as np

from jobs.scan.code import code_digest
from jobs.scan.memory import reuse_freed_memory
from jobs.scan.outcomes import GONE, NOTHING, Outcome, Screened, ScreenedFile
from jobs.sources import lfs
from jobs.sources.archives import Unpacker, is_plain
from jobs.sources.listing import blob_id, is_java, scan_batches
from model.features.screen import Screen
from model.java.classfile import is_class_file
from model.reading.forms import class_hashes
from model.reading.readings import collector_paused
from registry.findings.results import INSIDE

T = TypeVar("T")
_ByBlob = defaultdict[int, list[T]]  # by its number in the batch


@dataclass(frozen=True)
class ScreeningMethod:
    releases: Sequence[bytes] = field(repr=False)  # what each registered for the screen

    @cached_property
    def key(self) -> bytes:
        """The prefix of this method's keys in the store. A new release changes it, and a new recipient does not."""
        digests = sorted({hashlib.sha256(data).hexdigest() for data in self.releases})
        return hashlib.sha256(" ".join([screening_digest(), *digests]).encode()).digest()[:12]

    @cached_property
    def _screen(self) -> Screen:
        return Screen(self.releases)

    def __reduce__(self) -> tuple[type["ScreeningMethod"], tuple[Sequence[bytes]]]:
        """Pickle it without its screen, which is larger than the data that it is built from."""
        return ScreeningMethod, (self.releases,)

    def passes(self, contents: Sequence[bytes]) -> list[bool]:
        """Whether each text or class file passes the screen."""
        compiled = list(map(is_class_file, contents))
        texts = [content for content, is_class in zip(contents, compiled, strict=True) if not is_class]
        passed, are_classes = np.empty(len(contents), np.bool_), np.array(compiled, np.bool_)
        passed[~are_classes] = self._screen.passes(texts)
        passed[are_classes] = self._screen.passes_hashes(list(map(class_hashes, compress(contents, compiled))))
        return list(passed.tolist())

    @collector_paused()
    def run(self, blobs: Sequence[bytes | None]) -> list[Outcome]:
        reuse_freed_memory()
        files: _ByBlob[ScreenedFile] = defaultdict(list)
        unread: _ByBlob[tuple[str, str]] = defaultdict(list)
        for batch in scan_batches(_unpacked(blobs, unread), lambda file: len(file[2])):
            for (number, path, content), passed in zip(batch, self.passes([f[2] for f in batch]), strict=True):
                # A compressed file takes its name from the blob's path, which is not known here.
                if passed or (path and is_java(path)) or path == INSIDE:
                    file = ScreenedFile(path, blob_id(content), len(content), is_class_file(content), passed)
                    files[number].append(file)
        outcomes: list[Outcome] = [GONE if blob is None else NOTHING for blob in blobs]
        for number in files.keys() | unread.keys():
            outcomes[number] = Screened(files[number], unread[number])
        return outcomes


def _unpacked(blobs: Sequence[bytes | None], unread: _ByBlob[tuple[str, str]]) -> Iterator[tuple[int, str, bytes]]:
    """Yield the blob's number, path and content of every file in the blobs. Add what cannot be read to `unread`."""
    for number, blob in enumerate(blobs):
        if blob is None:
            continue
        unpacker = None if is_plain(blob) else Unpacker("", blob)
        for path, content in unpacker.files() if unpacker else [("", blob)]:
            if lfs.is_pointer(content):
                unread[number].append((path, lfs.POINTER))
            else:
                yield number, path, content
        if unpacker and unpacker.unread:
            unread[number] += unpacker.unread.items()


@cache
def screening_digest() -> str:
    return code_digest(__name__)
