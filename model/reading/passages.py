"""Finds the passages of Java in any text, and the methods that are commented out in a Java file.

A class or method whose braces close, and which parses, is a passage. Lines of code that are left over are fragments,
and each is given the header and braces that it lacks.
"""

import codecs
import re
import string
from bisect import bisect_left
from collections.abc import Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

from model.java.program import Frozen, Identity, JavaFile
from model.java.source import MAX_FILE_BYTES, UnreadableError, as_utf8
from model.reading.analysis import analyse
from model.reading.margins import PROSE, comments_of, without_margins

# All chosen by hand.
_COMMENT_DEPTH = 2  # a commented-out file may hold a commented-out method
_PARSES = 4  # how many times over a text is parsed, at most, in search of blocks that have no error
_LONGEST_HEADER = 400  # bytes of a line before a method's name
_FEWEST_STATEMENTS = 2  # in a fragment

_NOT_A_METHOD = rb"(?!(?:if|for|while|switch|catch|try|synchronized|new|return|else)\b)"
_METHOD = (
    rb"%s(?<![\w$.@])[A-Za-z_$][\w$]*+\s*+\((?>(?:[^(){};]++|\([^(){};]*+\))*)\)\s*+(?:throws\s[\w$.,\s]*+)?\{"
    % (_NOT_A_METHOD)
)
_TYPE = rb"(?<![\w$.])(?:class|interface|enum|record)\s++[A-Z][^{};=`\"]{0,400}+\{"
_HEADER = re.compile(rb"(?=[A-Za-z_$])(?<![\w$.])(?:%s|%s)" % (_TYPE, _METHOD))  # the start rules out most places fast
_BEFORE_NAME = (string.ascii_letters + string.digits).encode() + b"_$.,<>?&@[] \t"
_BRACE = re.compile(rb"[{}]")
_BLANK = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
_COMMENT_BUT_JAVADOC = re.compile(rb"/(?:/[^\n]*+|\*(?>(?:[^*]++|\*(?!/))*))")
_BODY_START = re.compile(rb"\)[\s/*]*+(?:throws\s[\w$.,\s/*]*+)?\{")
_NOT_CODE = re.compile(
    rb"^(?:@@ |diff |[ \t]*+(?:```|~~~|import |package )|(?=[^\n;{}(=]*+$).*?\b[a-z]++(?: [a-z]++){3}).*",
    re.MULTILINE,
)
"""A line that ends a fragment: the start of a hunk, a fence, an import or a sentence."""
_STATEMENTS = re.compile(rb"^[^\n;{}(=]*+[;{}(=].*[;{}]", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Passage:
    file: JavaFile
    shift: int = 0  # how many lines lower it stands in the text
    added: tuple[int, int] = (0, 0)  # the bytes that were put before and after it to make it a class
    fragment: bool = False


def source_passages(raw: bytes, parameters: bool, seen: Container[Identity] | None = None) -> list[Passage]:
    """A Java file as `analyse` gives it, and then the code in its comments, if one of them holds a whole method."""
    file = analyse(raw, parameters, seen)
    comments = (comment for comment in _COMMENT_BUT_JAVADOC.findall(file.source.text) if comment[1:3] != b"**")
    if not _BODY_START.search(b"\n".join(comments)):
        return [Passage(file)]
    finder = _Finder(parameters, fragments=False)
    finder.search(comments_of(_unix_lines(file.source.text)), _COMMENT_DEPTH - 1)
    return [Passage(file), *finder.passages]


def text_passages(raw: bytes, parameters: bool) -> list[Passage]:
    if len(raw) > MAX_FILE_BYTES:
        raise UnreadableError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    finder = _Finder(parameters, fragments=True)
    finder.search(_unix_lines(as_utf8(raw).removeprefix(codecs.BOM_UTF8)), _COMMENT_DEPTH)
    return finder.passages


def _unix_lines(text: bytes) -> bytes:
    return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


class _Finder:
    def __init__(self, parameters: bool, fragments: bool) -> None:
        self.passages: list[Passage] = []
        self._parameters, self._fragments = parameters, fragments
        self._members: set[tuple[int, tuple[bytes, ...]]] = set()  # both sides of a patch hold its context

    def search(self, text: bytes, depth: int) -> None:
        """Add the passages of a text, and those of its comments to this depth."""
        if b";" in text:
            for view in without_margins(text):
                self._search_code(view)
                if depth:
                    self.search(comments_of(view), depth - 1)

    def _search_code(self, text: bytes) -> None:
        if not self._fragments and b"{" not in text:
            return
        code = PROSE.sub(lambda prose: prose[0].translate(_BLANK), text)
        ends, newlines = _block_ends(code), [found.start() for found in re.finditer(b"\n", code)]
        budget = _PARSES * len(text)
        done, headed = 0, False  # the start of the code that no passage holds yet, and whether a method starts there
        for header in _HEADER.finditer(code, 0, code.rfind(b"{") + 1):
            if header.start() < done or (start := _header_start(code, header.start(), done)) is None:
                continue
            self._add_fragments(text, code, slice(done, start), headed, newlines)
            end = ends.get(header.end() - 1, 0)
            budget -= max(end - start, 0)
            line = bisect_left(newlines, start)
            passage = self._analysed(text[start:end], line) if end and budget >= 0 else None
            if passage and not passage.file.source.root.has_error:
                self._add(passage)
                done, headed = end, False
            else:
                headed = not re.match(_TYPE, header[0])
                done = start if headed else header.end()
        self._add_fragments(text, code, slice(done, len(text)), headed, newlines)

    def _add_fragments(self, text: bytes, code: bytes, part: slice, headed: bool, newlines: list[int]) -> None:
        for start, end in _fragments(code, part.start, part.stop) if self._fragments else ():
            has_header = headed and not code[part.start : start].strip()
            lacking = _lacking(code[start:end], has_header)
            if passage := self._analysed(text[start:end], bisect_left(newlines, start), *lacking):
                for variable in () if has_header else passage.file.variables:
                    variable.frozen = Frozen.AMBIGUOUS  # its anchor needs the method's name, so no key can hit it
                self._add(replace(passage, fragment=True))

    def _analysed(self, text: bytes, shift: int, before: bytes = b"", after: bytes = b"") -> Passage | None:
        before, after = b"class _W { " + before, after + b" }"
        with suppress(UnreadableError):
            return Passage(analyse(before + text + after, self._parameters), shift, (len(before), len(after)))
        return None

    def _add(self, passage: Passage) -> None:
        file, shift = passage.file, passage.shift
        members = {
            (member.node.end_point[0] + shift, tuple(file.source.text[slice(*member.node.byte_range)].split())): member
            for member in file.members
        }
        if new := [member for key, member in members.items() if key not in self._members]:
            self._members.update(members)
            self.passages.append(replace(passage, file=JavaFile(file.source, new)))


def _block_ends(code: bytes) -> dict[int, int]:
    """Where each block that is closed ends, by the offset of its opening brace."""
    ends, opened = {}, []
    for brace in _BRACE.finditer(code):
        if brace[0] == b"{":
            opened.append(brace.start())
        elif opened:
            ends[opened.pop()] = brace.end()
    return ends


def _header_start(code: bytes, name: int, earliest: int) -> int | None:
    """Where the modifiers and the type before a name start on its line. None if `new` stands before it."""
    earliest = max(earliest, name - _LONGEST_HEADER)
    before = code[earliest:name]
    start = earliest + len(before.rstrip(_BEFORE_NAME))
    return None if b"new" in code[start:name].split() else start


def _fragments(code: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The stretches of statements between lines that are no code."""
    for cut, after in [*(line.span() for line in _NOT_CODE.finditer(code, start, end)), (end, end)]:
        if code.count(b";", start, cut) >= _FEWEST_STATEMENTS and (found := _STATEMENTS.search(code[start:cut])):
            yield start + found.start(), start + found.end()
        start = after


def _lacking(code: bytes, has_header: bool) -> tuple[bytes, bytes]:
    """What must stand before and after a fragment to make it a method."""
    depth = lowest = 0
    for brace in _BRACE.findall(code):
        depth += 1 if brace == b"{" else -1
        lowest = min(lowest, depth)
    if has_header:
        return b"", b"}" * depth
    return b"void fragment() { " + b"if (true) { " * -lowest, b"}" * (depth - lowest + 1)
