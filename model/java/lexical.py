"""Questions about Java text that need no tree: its comments, its strings and the names that it spells."""

import re

# Groups repeat atomically and never possessively, which Python matches wrongly before 3.11.5.
LITERAL = rb'"""(?>(?:[^"\\]++|\\.|"(?!""))*)"""|"(?>(?:[^"\\\n]++|\\.)*)"|\'(?>(?:[^\'\\\n]++|\\.)*)\''
_COMMENT = rb"//[^\n]*|/\*(?>[^*]*+(?:\*(?!/)[^*]*+)*)\*/"
_COMMENTS = re.compile(rb"(?>(?:[^\"'/]++|%s|/(?![/*]))*)(%s|.|\Z)" % (LITERAL, _COMMENT), re.DOTALL)
PROSE = re.compile(LITERAL + b"|" + _COMMENT, re.DOTALL)  # a literal or a comment
NAME = re.compile(rb"[A-Za-z_$\x80-\xff][\w$\x80-\xff]*")
_TOKEN = re.compile(rb"[\w$\x80-\xff]+|" + PROSE.pattern, re.DOTALL)
_TEXT_BLOCK = re.compile(b'"""')
_EMBEDDED = re.compile(rb'\A(?:/|""")|[;{}]')
_SLASH = ord("/")
_DOTTED = rb"(?!static\b)[A-Za-z_]\w*+(?>(?:\.[A-Za-z_]\w*+)*)"
_IMPORT = rb"(?:package %s|import (?:static )?%s(?:\.\*)?);" % (_DOTTED, _DOTTED)
_IMPORTS = re.compile(rb"(?>(?:\s*+(?>(?:(?>%s)\s*+)*)%s)*)" % (_COMMENT, _IMPORT))


def comments(text: bytes) -> bytes:
    """The comments in a piece of code, one after another."""
    return b"\n".join(_COMMENTS.findall(text)) if _SLASH in text else b""


def names(text: bytes) -> list[bytes]:
    """Every identifier and keyword outside comments and literals."""
    return NAME.findall(PROSE.sub(b" ", text))


def strings(text: bytes) -> list[bytes]:
    """The string literals and text blocks in a piece of code."""
    return [prose for prose in PROSE.findall(text) if prose.startswith(b'"')]


def without_embedded_text(text: bytes) -> bytes:
    """The code with a line end in place of each comment, text block, and literal with a semicolon or a brace."""
    return PROSE.sub(lambda match: b"\n" if _EMBEDDED.search(match[0]) else match[0], text)


def places(text: bytes, start: int, end: int, wanted: set[bytes]) -> set[int]:
    """The offsets of the wanted names between `start` and `end`, outside comments and literals."""
    return {match.start() for match in _TOKEN.finditer(text, start, end) if match[0] in wanted}


def end_of_imports(text: bytes) -> int:
    """Where the plainly written `package` and `import` lines at the start of a file end, or 0."""
    return found.end() if (found := _IMPORTS.match(text)) else 0


def masked(text: bytes) -> bytes:
    """Replace two things that Java allows and the grammar misreads, keeping every offset.

    A slash in a text block would start a comment. A NUL is a syntax error that may cost the methods after it.
    """
    text = text.replace(b"\0", b" ")
    if not _TEXT_BLOCK.search(text):
        return text
    return PROSE.sub(lambda match: match[0].replace(b"/", b"_") if match[0].startswith(b'"""') else match[0], text)
