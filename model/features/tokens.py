"""How variables, literals and types stand in tokens and facts."""

import re
from functools import lru_cache

from model.java.lexical import PROSE, names

LOCAL = b"$"
"""The token that stands for any variable."""

_LITERAL_BYTES = 48  # chosen by hand
_UNSTABLE = bytes(range(0x21)) + bytes(range(0x7F, 0x100))
_ANNOTATION = re.compile(rb"@[\w.]+\s*(?:\([^)]*\))?")
_TYPE_ARGUMENTS = re.compile(rb"<.*>", re.DOTALL)


def stable(literal: bytes) -> bytes:
    """The start of a string or character literal, less what re-encoding or re-indenting would change."""
    return literal.translate(None, _UNSTABLE)[:_LITERAL_BYTES]


@lru_cache(maxsize=1 << 12)
def erased(type_text: bytes) -> tuple[bytes, list[bytes]]:
    """A type's simple name, and the names in it that could be a variable's: `a.List<T>` gives `List` and [`a`]."""
    if type_text.isalnum() and type_text[:1].isupper():
        return type_text, []
    bare = _TYPE_ARGUMENTS.sub(b"", _ANNOTATION.sub(b"", PROSE.sub(b"", type_text)))
    first_alternative = b"".join(bare.split()).split(b"|")[0]  # of `catch (A | B e)`
    simple = first_alternative.rpartition(b".")[2]
    return b"" if simple == b"var" else simple, [name for name in names(type_text) if name[:1].islower()]
