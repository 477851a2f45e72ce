"""Recognises the unmarked Java of a source tree in other files: backups, patches, listings and class files."""

import html
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from jobs.sources.listing import is_java
from jobs.sources.walk import TreeItem
from model.java import classfile, lexical
from model.java.source import UnreadableError, as_utf8

# These four are set by judgement, so that a manual may quote an example and a backup may be out of date.
_SHARE_IF_NAMED_ALIKE = 0.25  # of the statements of `A.java`, in a file named like `A.java.orig`
_FEWEST_STATEMENTS = 8  # any other file must hold half of a Java file's statements, and at least this many
_ENOUGH_STATEMENTS = 30
_ENOUGH_IN_A_PATCH = 3

_OTHER_LANGUAGES = frozenset(
    "c cc cpp cs dart flex g g4 go groovy h hpp jflex jj jjt js jsp kt m mjs php py rs scala swift ts".split()
)
"""A port of the code, or the grammar that it is generated from, shares many statements and is part of the product."""

_STATEMENT = re.compile(
    rb"(?!public|protected|private|static|@|\")(?=.{12})(?:(?:for|if|while)\(|return|throw|\w+\.\w+\(|[^=\"]+=)"
)
_ENDS = bytes.maketrans(b";{}\r\0", b"\n" * 5)
_BLANKS = b" \t\f\v" + bytes(range(0x80, 0x100))
_MARGIN = b"+-<>!|:0123456789"  # of a patch, or of a listing with line numbers
_CHUNK_BYTES = 8 << 20
_PACKAGE = re.compile(rb"\bpackage\s+([\w.\x80-\xff]+)\s*;")
_JAVA_NAME = re.compile(r"([\w$]{1,255})\.java", re.IGNORECASE)
_HUNK = re.compile(rb"\n(?:@@ -\d|\*{15}\r?\n)")
_PATCHED = re.compile(rb"\n(?:\+\+\+|---) (.{1,1000})")
_HTML = re.compile(rb"<(?:!doctype )?html", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_DEX_FILE = b"dex\n0"
_DEX_CLASS = re.compile(rb"L([\w/]{1,255});\0")


class Originals:
    """The Java files that are to be marked, each as its class's name and the hashes of its statements."""

    def __init__(self, items: Iterable[TreeItem]) -> None:
        self._names: list[str] = []
        self._packages: list[bytes] = []  # as in a class file: `com/example/`
        self._by_stem: dict[str, list[int]] = defaultdict(list)
        self._by_content: dict[int, int] = {}
        hashes = [np.empty(0, np.int64)]
        for number, item in enumerate(items):
            content = item.path.read_bytes()
            code = lexical.without_embedded_text(as_utf8(content))
            package = _PACKAGE.search(code)
            self._names.append(item.name)
            self._packages.append(package[1].replace(b".", b"/") + b"/" if package else b"")
            self._by_stem[PurePosixPath(item.name).stem].append(number)
            hashes.append(_hashes(filter(_STATEMENT.match, _pieces(code))))
            if len(hashes[-1]):
                self._by_content.setdefault(hash(content), number)
        self._sizes = np.array([len(statements) for statements in hashes[1:]], np.int64)
        every = np.concatenate(hashes)
        order = every.argsort()
        self._hashes, self._owners = every[order], np.repeat(np.arange(len(self._sizes)), self._sizes)[order]

    def held_by(self, name: str, content: bytes) -> str | None:
        """The path of a Java file that this other file holds or was compiled from, if there is one."""
        name = name.rpartition("/")[2]
        if content.startswith(classfile.MAGIC):
            numbers = self._compiled_to(content)
        elif content.startswith(_DEX_FILE):
            classes = (found.rpartition(b"/") for found in _DEX_CLASS.findall(content))
            numbers = [n for package, slash, stem in classes for n in self._in_package(package + slash, [stem])]
        elif hash(content) in self._by_content:
            numbers = [self._by_content[hash(content)]]
        elif name.rpartition(".")[2] in _OTHER_LANGUAGES:
            numbers = []
        else:
            numbers = self._quoted_in(name, as_utf8(content))
        return self._names[numbers[0]] if numbers else None

    def _named(self, stems: Iterable[str]) -> list[int]:
        # Every module has a `module-info`, which holds no code.
        return [number for stem in stems if stem != "module-info" for number in self._by_stem.get(stem, ())]

    def _compiled_to(self, content: bytes) -> list[int]:
        """Return the Java files that a class file was compiled from, by its class's name or its stated source."""
        try:
            name, texts = classfile.read_constants(content)
        except UnreadableError:  # a program for macOS starts with the same four bytes
            return []
        package, slash, simple = name.rpartition(b"/")
        stems = [simple.partition(b"$")[0], *(text[:-5] for text in texts if is_java(text.decode("latin-1")))]
        return self._in_package(package + slash, stems)

    def _in_package(self, package: bytes, stems: Iterable[bytes]) -> list[int]:
        return [n for n in self._named(stem.decode(errors="replace") for stem in stems) if self._packages[n] == package]

    def _quoted_in(self, name: str, text: bytes) -> list[int]:
        if _HTML.search(text, 0, 1000):
            text = html.unescape(_TAG.sub("", text.decode("latin-1"))).encode("ascii", "ignore")
        counts = self._shared_statements(text)
        if not counts.any():
            return []
        needed = np.clip(self._sizes / 2, _FEWEST_STATEMENTS, _ENOUGH_STATEMENTS)
        for number in self._named(_JAVA_NAME.findall(name)):
            needed[number] = np.clip(self._sizes[number] * _SHARE_IF_NAMED_ALIKE, 1, _ENOUGH_STATEMENTS)
        if _HUNK.search(text):
            needed = np.minimum(needed, _ENOUGH_IN_A_PATCH)
            patched_paths = b" ".join(_PATCHED.findall(b"\n" + text)).decode("latin-1")
            needed[self._named(_JAVA_NAME.findall(patched_paths))] = 1
        return sorted(np.flatnonzero(counts >= needed).tolist(), key=lambda number: -counts[number])

    def _shared_statements(self, text: bytes) -> NDArray[np.int64]:
        """For each Java file, how many of its statements stand in the text."""
        shared = [np.empty(0, np.int64)]
        for start in range(0, len(text) if len(self._hashes) else 0, _CHUNK_BYTES):
            hashes = _hashes(_pieces(text[start : start + _CHUNK_BYTES]))
            shared.append(hashes[self._hashes.take(self._hashes.searchsorted(hashes), mode="clip") == hashes])
        found = np.unique(np.concatenate(shared))
        bounds = zip(self._hashes.searchsorted(found), self._hashes.searchsorted(found, "right"), strict=True)
        owners = np.concatenate([shared[0], *(self._owners[first:last] for first, last in bounds)])
        return np.bincount(owners, minlength=len(self._sizes))


def _pieces(text: bytes) -> set[bytes]:
    """Split at semicolons, braces and line ends, without spaces or margins: `+ a = 1; f();` gives `a=1` and `f()`."""
    return {piece.lstrip(_MARGIN) for piece in text.translate(_ENDS, _BLANKS).split()}


def _hashes(pieces: Iterable[bytes]) -> NDArray[np.int64]:
    return np.fromiter(map(hash, pieces), np.int64)
