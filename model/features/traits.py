"""Traits: hashes by which a function is known when it is compiled, or when only a fragment of it is found.

They are the name of its top-level class, the uncommon names that it uses, and its strings. None is a local variable's
name, and none changes when a package is relocated.
Registered releases depend on all that is here.
"""

import re
from collections.abc import Iterable
from zlib import crc32

from model.features.boilerplate import COMMON
from model.java import grammar as g
from model.java.program import Function, JavaFile, Member

KIND_MASK = 3
CLASS, NAME, STRING, CAPITALISED = range(4)
"""A trait's kind is in its lowest bits. Compiling drops many capitalised names, those of types and constants."""

# Both chosen by hand. A token keeps only the start of its literal.
_SHORTEST_STRING, _STRING_START = 3, 24  # letters and digits
_NOT_ALPHANUMERIC = bytes(byte for byte in range(256) if not bytes([byte]).isalnum())
_ESCAPE = re.compile(rb"\\(?:u+\w{4}|[0-7]{1,3}|.)")
_PLACEHOLDER = re.compile(rb"[\x01\x02]")  # of a value, where javac joins the parts of a concatenation into one string
_ADDED_BY_COMPILERS = b"addSuppressed ordinal clone desiredAssertionStatus".split()
_IGNORED = COMMON | {*_ADDED_BY_COMPILERS, *b"instanceof class".split()}
_UNBOXING = re.compile(rb"(?:boolean|byte|char|short|int|long|float|double)Value")
_SCREEN_COPIES = 8  # of a class's name, which is then enough to pass the screen
_SHORTEST_SCREENED = 10  # bytes in a method's name; chosen by hand


def signature_of(name: bytes, arity: int) -> int:
    return crc32(name, arity)


def traits_of(top_class: bytes, name: bytes, names: Iterable[bytes], strings: Iterable[bytes]) -> set[int]:
    """Of one function, from the names and the strings in its source or its compiled code."""
    # A function that calls its namesake only passes the call on, as every wrapper of its interface does.
    used = [each for each in names if each not in _IGNORED and each != name and b"$" not in each]
    texts = (part.translate(None, _NOT_ALPHANUMERIC) for each in strings for part in _PLACEHOLDER.split(each))
    kinds = {
        CLASS: [top_class],
        NAME: [each for each in used if each[:1].islower() and not _UNBOXING.fullmatch(each)],
        CAPITALISED: [each for each in used if each[:1].isupper()],
        STRING: [text[:_STRING_START] for text in texts if len(text) >= _SHORTEST_STRING],
    }
    return {crc32(text) & ~KIND_MASK | kind for kind, texts in kinds.items() for text in texts}


def source_traits(top_class: bytes, function: Function) -> set[int]:
    tokens = set(function.tokens)
    strings = [_ESCAPE.sub(b"", token) for token in tokens if token.startswith(b'"')]
    names = (token for token in tokens if not token.endswith(b"]"))
    return traits_of(top_class, function.name, names, strings)


def top_class_of(file: JavaFile, member: Member) -> bytes:
    """The name of the top-level class that holds a member."""
    declaration = file.source.root.child_with_descendant(member.node)
    name = declaration and g.optional_child(declaration, g.NAME)
    return file.source.text[name.start_byte : name.end_byte].partition(b"$")[0] if name else b""


def top_class_in(binary_name: bytes) -> bytes:
    """`com/x/Outer$1` gives `Outer`."""
    return binary_name.rpartition(b"/")[2].lstrip(b"$").partition(b"$")[0]


def screen_hashes(top_classes: Iterable[bytes], names: Iterable[bytes]) -> list[int]:
    """What the screen knows a class by: the name of its top-level class, or else those of its methods."""
    hashes = [crc32(name, copy + 1) for name in top_classes for copy in range(_SCREEN_COPIES)]
    return hashes + [crc32(name) for name in names if len(name) >= _SHORTEST_SCREENED]
