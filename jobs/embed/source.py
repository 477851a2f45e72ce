"""The tree to be marked: what it holds, and reading it in batches."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from model.errors import ScannerError
from registry.database import is_registry_file
from registry.receipts import sha256
from registry.trees import Entry, Kind, content_digest, link_text, tree_digest, walk

BATCH_BYTES = 1 << 20
"""A batch's syntax trees take about thirty times this, however large the work is."""


@dataclass(frozen=True)
class Source:
    entries: list[Entry]
    digests: dict[str, str]  # of each file and link, as it will be copied
    links: dict[str, str]  # the text of each link in the copy
    warnings: list[str]

    @property
    def java(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_java]

    def read(self, entry: Entry) -> bytes:
        content = entry.path.read_bytes()
        self.confirm(entry, sha256(content))
        return content

    def confirm(self, entry: Entry, digest: str) -> None:
        """A receipt must describe the very bytes that are delivered."""
        if digest != self.digests[entry.name]:
            raise ScannerError(f"{entry.path} changed while it was being marked: run the command again")

    def digest(self, replaced: Mapping[str, str] | None = None) -> str:
        """Of the tree, or of a copy in which some files have other digests."""
        digests = {**self.digests, **(replaced or {})}
        return tree_digest((e.name, e.kind, digests[e.name]) for e in self.entries if e.name in digests)


def survey(root: Path) -> Source:
    """List and hash a folder or one file, and refuse one that cannot be delivered."""
    source = Source(walk(root), {}, {}, [])
    if not source.java:
        raise ScannerError(f"{root} holds no .java file, so there is nothing to mark")
    real_root = root.resolve()
    for entry in source.entries:
        if _has_content(entry) and is_registry_file(entry.path):
            raise ScannerError(f"{entry.path} is a registry, and every copy would hold its keys: move it away")
        if entry.kind is Kind.FILE:
            source.digests[entry.name] = content_digest(entry)
        elif entry.kind is Kind.LINK:
            text, inside = _copied_link(real_root, entry)
            source.links[entry.name] = text
            source.digests[entry.name] = sha256(os.fsencode(text))
            if not inside:
                source.warnings.append(f"{entry.name} is a link out of the tree: its target is not copied or marked")
        elif entry.kind is Kind.SPECIAL:
            source.warnings.append(f"{entry.name} is a pipe, socket or device, and is not copied")
    return source


def _has_content(entry: Entry) -> bool:
    """A link to a file has, since archivers follow links."""
    return entry.kind is Kind.FILE or (os.access(entry.path, os.R_OK) and entry.path.is_file())


def _copied_link(root: Path, entry: Entry) -> tuple[str, bool]:
    """Its text, and whether it leads into the tree. If so it must lead into the copy, not to the unmarked original."""
    text = link_text(entry)
    link = root / entry.name
    target = Path(os.path.realpath(link))
    if not target.is_relative_to(root):
        return text, False
    leaves = Path(text).is_absolute() or Path(os.path.normpath(Path(entry.name).parent / text)).parts[:1] == ("..",)
    return os.path.relpath(target, link.parent) if leaves else text, True


def excluded_by(glob: str, name: str) -> bool:
    """Whether the glob names this file or a folder above it, at any depth unless it starts with `/` or `./`."""
    start = "/" if glob.startswith(("/", "./")) else "*/"
    glob = glob.removeprefix("./").strip("/")
    # `*` also matches slashes, so `**/` differs from it only in that it may stand for nothing.
    forms = {glob, glob.replace("**/", "")}
    return any(fnmatchcase(f"/{name}/", f"{start}{form}/*") for form in forms)


def batches(entries: Iterable[Entry]) -> Iterator[Sequence[Entry]]:
    batch: list[Entry] = []
    size = 0
    for entry in entries:
        if batch and size + entry.size > BATCH_BYTES:
            yield batch
            batch, size = [], 0
        batch.append(entry)
        size += entry.size
    if batch:
        yield batch
