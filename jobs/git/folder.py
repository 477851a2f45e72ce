"""The Java files that lie in a folder. No ignore file is obeyed and no link is followed."""

import hashlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from jobs.git.listing import SYMLINK, File, Listing, blob_id, is_java, too_large
from model.java.source import MAX_FILE_BYTES

BARE = "a bare repository inside the folder: list it by itself"
NESTED = "a checkout inside the folder: list it by itself to scan its history"


def is_git_folder(path: Path) -> bool:
    """Also true of a damaged one, which must fail and not pass for a folder with no Java in it."""
    signs = ("HEAD", "config", "objects/pack", "refs/heads", "packed-refs")
    return sum(os.path.lexists(path / name) for name in signs) >= 3


@dataclass(frozen=True)
class Folder:
    root: Path
    found: dict[str, os.stat_result]
    skipped: dict[str, str]
    unread: dict[str, str]

    @staticmethod
    def walk(root: Path, history: bool) -> "Folder":
        if root.is_file():
            return Folder(root.parent, {root.name: root.stat()}, {}, {})
        folder = Folder(root, {}, {}, {})
        pending = [""]
        while pending:
            prefix = pending.pop()
            try:
                pending += folder._enter(prefix, history)
            except OSError as error:
                folder.unread[prefix or "."] = str(error.strerror)
        return folder

    def _enter(self, prefix: str, history: bool) -> list[str]:
        """Note one directory's files, and return its subdirectories."""
        below = []
        with os.scandir(self.root / prefix) as children:
            for child in children:
                path = prefix + child.name
                if child.is_symlink():
                    if is_java(path) or os.path.isdir(child):  # noqa: PTH112
                        self.skipped[path] = SYMLINK
                elif child.is_dir():
                    if child.name != ".git":
                        below.append(path + "/")
                    elif history and prefix:
                        self.unread[prefix] = NESTED
                elif is_java(path):
                    self.found[path] = child.stat()
                elif child.name == "HEAD" and is_git_folder(self.root / prefix):
                    self.unread[prefix] = BARE
        return below

    @property
    def digest(self) -> str:
        """Changes when a file does, and costs no reading. No program can set back `st_ctime`."""
        stamps = sorted((path, s.st_size, s.st_mtime_ns, s.st_ctime_ns) for path, s in self.found.items())
        return hashlib.sha256(ascii((stamps, sorted(self.skipped), sorted(self.unread))).encode()).hexdigest()

    def listing(self, like: str = "") -> Listing:
        listing = Listing(skipped=dict(self.skipped), unread=dict(self.unread))
        for path, status in sorted(self.found.items()):
            if not stat.S_ISREG(status.st_mode):
                listing.skipped[path] = "not a regular file"
            elif status.st_size > MAX_FILE_BYTES:
                listing.unread[path] = too_large(MAX_FILE_BYTES)
            else:
                try:
                    content = read_file(self.place(path))
                except OSError as error:
                    listing.unread[path] = str(error.strerror)
                    continue
                blob = blob_id(content, like)
                listing.files.append(File(path, blob, None))
                listing.sizes[blob] = len(content)
        return listing

    def place(self, path: str) -> str:
        return f"{self.root}/{path}"


def read_file(place: str) -> bytes:
    with open(place, "rb", buffering=0) as file:  # noqa: PTH123  (pathlib doubles the cost)
        return file.read()
