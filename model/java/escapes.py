"""Unicode escapes. javac translates them before it reads anything else, and the grammar does not."""

import re

from model.java.lexical import PROSE

_ESCAPE = re.compile(rb"\\(?:\\|u+00([0-7][0-9a-fA-F]))")  # two backslashes start no escape
_ANY_ESCAPE = re.compile(rb"\\u+00[0-7]")
HIDING = re.compile(rb"\\u+00(?i:0a|0d|22|27|2a|2f|5c)")  # one that may open or close a comment or a literal
_PROSE = re.compile(rb"(%s)" % PROSE.pattern, re.DOTALL)
_LINE_END = b"\n\0"  # stands for an escaped one, which ends a comment but starts no line of the file
_ESCAPED_LINE_END = re.compile(rb"(?://[^\n]*)?\n\0|" + _PROSE.pattern, re.DOTALL)


def revealed(text: bytes) -> bytes | None:
    """The text as javac reads it, line for line. None if no escape of an ASCII character makes or frees any code."""
    if not _ANY_ESCAPE.search(text):
        return None
    pieces = _PROSE.split(text)  # code, then a comment or literal, and so on
    code = [_translated(piece) for piece in pieces[::2]]
    if HIDING.search(text):
        whole = _translated(text.replace(b"\0", b" "))
        if _tokens(code) != _tokens(_PROSE.split(whole)[::2]):  # escapes open or close comments or literals
            return _ESCAPED_LINE_END.sub(lambda match: match[1] or b" ", whole)
    if code == pieces[::2]:
        return None
    pieces[::2] = [piece.replace(_LINE_END, b" ") for piece in code]
    return b"".join(pieces)


def _translated(text: bytes) -> bytes:
    return _ESCAPE.sub(_character, text)


def _character(escape: re.Match[bytes]) -> bytes:
    character = bytes.fromhex(escape[1].decode()) if escape[1] else escape[0]
    return _LINE_END if character in (b"\n", b"\r") else character.replace(b"\0", b" ")


def _tokens(code: list[bytes]) -> list[bytes]:
    return b" ".join(code).replace(b"\0", b" ").split()
