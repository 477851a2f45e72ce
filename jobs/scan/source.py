"""What scanning a repository needs from the machines that do the work."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Future
from typing import Protocol

from jobs.git.blobs import Blobs
from jobs.git.command import RepositoryError
from jobs.git.entry import Entry
from jobs.git.listing import Listing
from jobs.scan.recipe import Batch, Recipe


class SourceLostError(RepositoryError):
    """The clone went with its process or node. Opening the repository again may well succeed."""


class Source(Protocol):
    """A `jobs.git.repository.Repository`, here or on another node."""

    @property
    def state(self) -> str: ...
    @property
    def empty(self) -> bool: ...
    def listing(self) -> Listing: ...
    def locate(self, blobs: Sequence[str]) -> Blobs: ...
    def read(self, blobs: Sequence[str]) -> list[bytes | None]: ...
    def first_commits(self, blobs: Iterable[str]) -> dict[str, str]: ...
    def close(self) -> None: ...


class Workers(Protocol):
    def open(self, entry: Entry, known: str | None) -> Source | None:
        """None if the repository's state is `known`."""

    def read(self, source: Source, blobs: Sequence[str], recipe: Recipe) -> Future[Batch]: ...
