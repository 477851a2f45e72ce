"""Tells code that anyone would have written alike, and which therefore shows no copying, from the rest."""

import re

from model.java.program import LOCAL, Function, JavaFile

_GENERATED = re.compile(
    rb"@(?:[\w.]+\.)?generated\b|do not (?:edit|modify)\b|(?:auto|machine|automatically)[- ]?generated"
    rb"|(?:^|[*/]|(?:file|code|class) (?:was|is|has been))[ \t]*generated (?:by|from|on|with|automatically)",
    re.MULTILINE,
)
_HEADER_BYTES = 1 << 14
_CONVENTIONAL = frozenset((b"equals", b"hashCode", b"toString", b"canEqual"))
_LOGIC = frozenset((b";loop", b";each", b";try"))
_PLAIN_ASSIGNMENT = frozenset((b";", b"=", LOCAL))


def is_generated(file: JavaFile) -> bool:
    """Whether a tool says above the class that it wrote the file."""
    if not file.members:
        return False
    body = file.source.root.child_with_descendant(file.members[0].node)
    body = body and (body.child_by_field_name("body") or body)
    header = file.source.text[: min(body.start_byte if body else 0, _HEADER_BYTES)].lower()
    return (b"generated" in header or b"do not" in header) and _GENERATED.search(header) is not None


def substance(function: Function) -> int:
    """How much a function says, as its number of distinct tokens. Boilerplate says nothing."""
    tokens = function.tokens
    if len(tokens) <= 4 or function.name in _CONVENTIONAL:  # accessors have up to four
        return 0
    distinct = set(tokens)
    builds = tokens[-1] == b"this" or function.name == b"build"
    copies_arguments = tokens.count(b"=") * 4 >= len(tokens) and distinct > _PLAIN_ASSIGNMENT
    return 0 if (builds or copies_arguments) and distinct.isdisjoint(_LOGIC) else len(distinct)
