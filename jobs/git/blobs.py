"""Where some blobs lie. It is small to send, and any process on the same machine can read them from it."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from jobs.git.folder import read_file
from jobs.git.listing import blob_id
from jobs.git.objects import Objects


@dataclass(frozen=True)
class Blobs:
    ids: Sequence[str]
    on_disk: dict[str, str]  # blob: the file that held it
    objects: Objects | None  # which hold the others
    time_limit: float

    def read(self) -> list[bytes | None]:
        """None for those that are gone or are no longer what their id says."""
        found: dict[str, bytes | None] = {}
        for blob, path in self.on_disk.items():
            with suppress(OSError):
                found[blob] = read_file(path)
        if self.objects and (rest := [blob for blob in self.ids if blob not in found]):
            found.update(zip(rest, self.objects.read(rest, time.monotonic() + self.time_limit), strict=True))
        contents = map(found.get, self.ids)
        return [c if c is not None and blob_id(c, b) == b else None for b, c in zip(self.ids, contents, strict=True)]
