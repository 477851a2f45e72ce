"""Decides which variables are carriers. The others are frozen: they keep their names, for a reason in `Frozen`.

Whether a variable is a carrier must not change when it or a neighbour is given an allowed name.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from tree_sitter import Node

from model.features.facts import Kind
from model.features.walk.state import Walk
from model.java import comments, lexical
from model.java import grammar as g
from model.java.grammar import child
from model.java.program import Frozen, Function, Member, Variable
from model.java.source import Source

PLAIN_NAME = re.compile(rb"[a-z][A-Za-z0-9_]*")
TOOL_NAME = re.compile(rb"ignored?\d*|unused.*|expected")

_DOLLAR = ord("$")
_INTERPOLATED = re.compile(rb"\$(?:\{([^}]*)|(\w+))")
_ANNOTATION_WITH_ARGUMENTS = re.compile(rb"@(?!SuppressWarnings\b)\s*[\w.$\x80-\xff]+\s*[(/]")
_UNQUALIFIED_NAME = re.compile(rb"(?<![\w.])\w+")
_ESCAPE = re.compile(rb"\\.")
_LAMBDA = re.compile(rb"->|::")
_MAYBE_PATTERN_TEST = re.compile(rb"instanceof(?!\s+[\w.]+\s*[);&|?,:])")


def freeze_by_names(walk: Walk, member: Node, variables: list[Variable]) -> None:
    """Once a member has been walked, apply the remaining rules that decide which of its variables a scan tests."""
    for variable in walk.bindings:
        if variable.name in walk.unbound:
            variable.frozen = Frozen.AMBIGUOUS
    variables = [variable for variable in variables if not variable.frozen]
    if not variables:
        return
    prose = lexical.comments(walk.spelling(member))
    commented = comments.named(prose, {variable.name for variable in variables}) if prose else ()
    for variable in variables:
        variable.frozen = Frozen.COMMENTED if variable.name in commented else _frozen_by_name(variable.name)


def freeze_by_surroundings(source: Source, walk: Walk, member: Node, variables: list[Variable]) -> None:
    """Apply the last rules. They keep a variable from being renamed, and not from being tested."""
    variables = [variable for variable in variables if not variable.frozen]
    if not variables:
        return
    doubt = walk.misread or source.doubts(member)
    quoted = quoted_names(source.text, member)
    fixed_length = fixed_bytes(source)
    for variable in variables:
        if doubt:
            variable.frozen = Frozen.DOUBT
        elif variable.name in quoted:
            variable.frozen = Frozen.QUOTED
        elif variable.offsets[0] < fixed_length:
            variable.frozen = Frozen.POSITION


@lru_cache(maxsize=1 << 12)
def _frozen_by_name(name: bytes) -> Frozen | None:
    return Frozen.TOOL if TOOL_NAME.fullmatch(name) else None if PLAIN_NAME.fullmatch(name) else Frozen.STYLE


def quoted_names(text: bytes, member: Node) -> set[bytes]:
    """The names in a member's strings that a tool may take for variables: `@KeyFor("counts")`, `"${a + b} $c"`."""
    start, end = member.byte_range
    code: list[bytes] = []
    if text.find(_DOLLAR, start, end) >= 0:
        for string in lexical.strings(text[start:end]):
            code += map(b"".join, _INTERPOLATED.findall(string))
    # An annotation on the member itself sees no local.
    if body := g.optional_child(member, g.BODY):
        start = body.start_byte
    for match in _ANNOTATION_WITH_ARGUMENTS.finditer(text, start, end):
        node = member.named_descendant_for_byte_range(match.start(), match.start() + 1)
        if node and node.type == "annotation":
            code += lexical.strings(text[node.start_byte : node.end_byte])
    return set(_UNQUALIFIED_NAME.findall(_ESCAPE.sub(b" ", b" ".join(code)))) if code else set()


def fixed_bytes(source: Source) -> int:
    """How many bytes at the start of a file must keep their length. It is nearly always 0."""
    return _fixed_length(source.text, source.root) if _pattern_tests(source.text) else 0


@lru_cache(maxsize=1)  # each member of a file asks
def _pattern_tests(text: bytes) -> list[tuple[int, int]]:
    return [match.span() for match in _MAYBE_PATTERN_TEST.finditer(text)]


@lru_cache(maxsize=1)
def _fixed_length(text: bytes, root: Node) -> int:
    """Where the file's last pattern `instanceof` with a lambda in its operand ends, or 0.

    javac 17 keeps the operand in a variable that it names for its offset in the file, and a serializable lambda's
    name depends on that variable's. So nothing before it may change in length.
    """
    for span in reversed(_pattern_tests(text)):
        node = root.named_descendant_for_byte_range(*span)
        if node and node.type == "instanceof_expression" and g.optional_child(node, g.NAME):
            operand = child(node, g.LEFT)
            if _LAMBDA.search(text, *operand.byte_range):
                return node.end_byte
    return 0


def _leading_comments(text: bytes, node: Node) -> Iterator[Node]:
    """The comments before a member, back to its Javadoc. Line comments may be `///` documentation."""
    while (before := node.prev_named_sibling) and before.type in g.COMMENTS:
        yield (node := before)
        if text.startswith(b"/**", node.start_byte):
            return


def javadoc(node: Node) -> Node | None:
    """The block comment nearest before a member, which is usually its documentation."""
    before = node.prev_named_sibling
    while before and before.type == "line_comment":
        before = before.prev_named_sibling
    return before if before and before.type == "block_comment" else None


def freeze_parameters(text: bytes, member: Member, function: Function, argument_names: set[bytes]) -> None:
    """Freeze the parameters that a framework or comment may name. Add Javadoc references to the others' offsets."""
    parameters = {variable.name: variable for variable in function.variables if variable.kind is Kind.PARAMETER}
    if not parameters:
        return
    node = function.node
    header = text[node.start_byte : child(node, g.BODY).start_byte]
    if member.record_header or node.type != "method_declaration" or b"@" in header:
        for variable in parameters.values():
            variable.frozen = Frozen.BOUND
        return
    prose = []
    for doc in _leading_comments(text, node):
        words = text[doc.start_byte : doc.end_byte]
        references, rest = comments.documented(words) if doc.type == "block_comment" else ([], words)
        prose.append(rest)
        for name, offset in references:
            if name in parameters:
                parameters[name].offsets.append(doc.start_byte + offset)
    for name in comments.named(b"\n".join(prose), set(parameters)) | argument_names.intersection(parameters):
        parameters[name].frozen = Frozen.COMMENTED


def commented_names(text: bytes, member: Member) -> set[bytes]:
    """The names that a comment in or before the member uses, which a variable would be frozen for taking."""
    start = min(node.start_byte for node in (member.node, *_leading_comments(text, member.node)))
    return comments.named(lexical.comments(text[start : member.node.end_byte]))
