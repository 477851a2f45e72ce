"""A file's bytes as a syntax tree, and whether that tree can be trusted as javac's."""

import codecs
import re
import threading
import unicodedata
from dataclasses import dataclass

from tree_sitter import Node, Parser, Range

from model.errors import ScannerError
from model.java import escapes, lexical, repair
from model.java.grammar import JAVA

MAX_FILE_BYTES = 8 * 1024 * 1024

_END = 2**32 - 1  # tree-sitter's offset, row and column for the end of any text
_UTF16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_NUL, _CR, _BACKSLASH = b"\0\r\\"  # `in` is several times as fast with a number as with bytes
_BARE_CR = re.compile(rb"\r(?!\n)")
_ESCAPE_DOUBT = "a Unicode escape may hide code"
_TRAIL_BYTE = re.compile(rb"[\x80-\xff]\\")
_STRING = re.compile(rb'"(?>(?:[^"\\\n]++|\\.)*)"|(".*)')  # the group: an unclosed one, so it is searched once
_KEYWORD = re.compile(rb"\b(?:class|interface|enum|record|package|import|module|void|return)\s")
# The next three were chosen by hand.
_RARE = 50  # a kind of byte is rare if less than one byte in this many is of it
_SHORTEST_ENCODED = 200  # a shorter text may be a placeholder, or a link that was checked out as a file
_FEWEST_METHODS = 4  # a broken file is unread if less than one in this many of its methods can be parsed
_PRINTABLE = bytes(range(0x20, 0x7F)) + b"\t\n\f\r"
_CONTROL = bytes(range(0x20)).translate(None, _PRINTABLE)


class _Parsers(threading.local):
    """One parser for each thread, since a parser that is used again keeps its pools of memory."""

    def __init__(self) -> None:
        self.java = Parser(JAVA)
        self.partial = Parser(JAVA)  # is told each time where to start


_PARSERS = _Parsers()


class UnreadableError(ScannerError):
    """The file is no Java text, or is past a limit."""


@dataclass(slots=True)
class Source:
    text: bytes  # what offsets count in: the file, in UTF-8 if it is UTF-16, with escapes that make code translated
    codec: str | None  # set for UTF-16
    root: Node  # of a masked copy, so read literals from `text`
    doubt: str | None  # why nothing in the file may be renamed
    escaped: bytes | None = None  # the file as it was saved, if `text` has its escapes translated

    def encode(self, text: bytes) -> bytes:
        """An edited `text` in the file's own encoding."""
        if self.escaped and text == self.text:
            return self.escaped
        return text.decode().encode(self.codec) if self.codec else text

    def doubts(self, node: Node) -> bool:
        """Whether javac may read this part of the file otherwise than the grammar did."""
        if self.doubt or node.has_error:
            return True
        unusual = self.text[node.start_byte : node.end_byte].translate(None, _PRINTABLE)
        return bool(unusual) and any(unicodedata.category(c) in ("Cf", "Cc") for c in unusual.decode(errors="ignore"))


def parse(raw: bytes, imports: bool = True) -> Source:
    """Parse a file as it was saved. Without `imports`, its tree may lack them and all that stands before them."""
    if len(raw) > MAX_FILE_BYTES:
        raise UnreadableError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    codec = _UTF16.get(raw[:2])
    try:
        text = raw.decode(codec).encode() if codec else raw
    except UnicodeDecodeError:
        raise UnreadableError("damaged UTF-16") from None
    if _NUL in text and _is_binary(text):
        raise UnreadableError("binary, encrypted, or UTF-16 with no byte order mark")
    lines, bare_crs = _BARE_CR.subn(b"\n", text) if _CR in text else (text, 0)
    doubt = "a carriage return stands alone" if bare_crs else None
    revealed = escapes.revealed(lines) if _BACKSLASH in text else None
    if revealed:
        text = lines = revealed
        doubt = _ESCAPE_DOUBT
    root = _tree(lexical.masked(lines), imports)
    if root.has_error and _is_encoded(text):
        raise UnreadableError("encrypted, or in an encoding that is not based on ASCII")
    doubt = doubt or _doubt(text, root)
    if doubt and root.has_error:
        root = _with_most_methods(lines, root)
    return Source(text, codec, root, doubt, raw if revealed else None)


def as_utf8(content: bytes) -> bytes:
    """Convert UTF-16 to UTF-8 even if it is damaged, and leave anything else as it is."""
    return content.decode("utf-16", "replace").encode() if content[:2] in _UTF16 else content


def _tree(text: bytes, imports: bool) -> Node:
    """A file with a syntax error is always parsed whole, since how the parser recovers depends on all of it."""
    if not imports and (start := lexical.end_of_imports(text)):
        point = text.count(b"\n", 0, start), start - text.rfind(b"\n", 0, start) - 1
        _PARSERS.partial.included_ranges = [Range(point, (_END, _END), start, _END)]
        if not (root := _PARSERS.partial.parse(text).root_node).has_error:
            return root
    return _PARSERS.java.parse(text).root_node


def _with_most_methods(text: bytes, root: Node) -> Node:
    """The tree of a broken file, or that of its repair if it has more of the methods."""
    bodies = repair.method_bodies(text)
    parsed = repair.count_parsed(root, bodies)
    if parsed < len(bodies):
        other = _PARSERS.java.parse(repair.repaired(lexical.masked(text))).root_node
        if (more := repair.count_parsed(other, bodies)) > parsed:
            root, parsed = other, more
    if len(bodies) >= _FEWEST_METHODS and parsed * _FEWEST_METHODS < len(bodies):
        raise UnreadableError("a syntax error hides most of its methods")
    return root


def _is_binary(text: bytes) -> bool:
    """Whether the text has a NUL and many control bytes outside strings. A fuzzer's test has them inside."""
    code = _STRING.sub(rb"\1", text)
    control_bytes = len(code) - len(code.translate(None, _CONTROL))
    return _NUL in code and control_bytes * _RARE > len(code)


def _is_encoded(text: bytes) -> bool:
    """Whether the text is base64, EBCDIC or the like. Java, however broken, has spaces or at least a keyword."""
    return len(text) >= _SHORTEST_ENCODED and text.count(b" ") * _RARE < len(text) and not _KEYWORD.search(text)


def _doubt(text: bytes, root: Node) -> str | None:
    if _BACKSLASH in text:
        if escapes.HIDING.search(text):
            return _ESCAPE_DOUBT
        if not text.isascii() and _TRAIL_BYTE.search(text) and text.decode(errors="ignore").encode() != text:
            return "a backslash may be half of a character"
    if root.has_error and _bounds_uncertain(text, root):
        return "a syntax error leaves the bounds of its members uncertain"
    return None


def _bounds_uncertain(text: bytes, root: Node) -> bool:
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_missing and node.type in ("{", "}", '"', "'"):
            return True
        if node.is_error:
            skipped = text[node.start_byte : node.end_byte]
            if skipped.count(b"{") != skipped.count(b"}") or skipped.count(b'"') % 2 or b"/*" in skipped:
                return True
        pending.extend(part for part in node.children if part.has_error)
    return False
