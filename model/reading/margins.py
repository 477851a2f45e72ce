"""Takes away what a mail, a patch, a web page or a comment puts around code. Every line keeps its number."""

import html
import re

from model.java.lexical import LITERAL

_QUOTE_OR_NUMBER = re.compile(rb"^(?: {0,3}(?:> {0,2})*>[ ]?|#+ ?| *\d+[\t:|])", re.MULTILINE)
_CHANGED_CODE = re.compile(rb"^@@ |^[+-][^\n]*[;{}][ \t]*$", re.MULTILINE)
_ADDED, _REMOVED = (re.compile(rb"^%s[^\n]*" % sign, re.MULTILINE) for sign in (rb"\+", rb"-"))
_SIGN = re.compile(rb"^(?:\\ No newline[^\n]*|[+ -])", re.MULTILINE)
_HTML_CODE = re.compile(
    rb'^[^*"<\n]*+(?:<[^<>\n]*>[^*"<\n]*+)*?(<(pre|code|textarea)\b.*?(?:</\2>|\Z))', re.M | re.S | re.I
)
_TAG = re.compile(rb"</?(?:pre|PRE|code|CODE|textarea|span|div|font|strong|em|br|a|b|i)(?: [^<>\n]*|/)?>")
_ENTITY = re.compile(rb"&#?\w{1,8};")

# Each alternative starts with a plain byte, so that the search can skip to the next one.
PROSE = re.compile(rb"%s|\\[^\n]|//[^\n]*|/(?<![\w/*.]/)\*(?>[^*]*+(?:\*(?!/)[^*]*+)*)(?:\*/)?" % LITERAL, re.DOTALL)
"""A literal, a stray escape, or a comment. In `src/*.java` no comment starts."""
_LINE_MARGIN = re.compile(rb"^[ \t]*\*(?!/) ?", re.MULTILINE)


def without_margins(text: bytes) -> list[bytes]:
    """The text as its code was written. A patch gives two: the code after it, and the code before it."""
    text = _HTML_CODE.sub(lambda code: _as_shown(code[1]), _QUOTE_OR_NUMBER.sub(b"", text))
    if not _CHANGED_CODE.search(text):
        return [text]
    return list(dict.fromkeys(_SIGN.sub(b"", other.sub(b"", text)) for other in (_REMOVED, _ADDED)))


def comments_of(text: bytes) -> bytes:
    """What the text's comments say, each on its own lines, with nothing else."""
    parts, done = [], 0
    for found in PROSE.finditer(text):
        if (comment := found[0]).startswith(b"/"):
            parts.append(b"\n" * text.count(b"\n", done, found.start()))
            line_comment = comment.startswith(b"//")
            parts.append(comment[2:] if line_comment else _LINE_MARGIN.sub(b"", comment[2:].removesuffix(b"*/")) + b" ")
            done = found.end()
    return b"".join(parts)


def _as_shown(markup: bytes) -> bytes:
    def character(entity: re.Match[bytes]) -> bytes:
        return re.sub(r"\s", " ", html.unescape(entity[0].decode())).encode()

    return _ENTITY.sub(character, _TAG.sub(b"", markup))
