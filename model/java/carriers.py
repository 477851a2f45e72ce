"""The rules that freeze a variable once its whole member has been walked.

Whether a variable is a carrier must not change when it or a neighbour is given an allowed name.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from model.java import comments, lexical
from model.java import grammar as g
from model.java.grammar import child
from model.java.program import Frozen, Function, Kind, Member, Variable
from model.java.source import Source
from model.java.walk import Walk

PLAIN_NAME = re.compile(rb"[a-z][A-Za-z0-9_]*")
TOOL_NAME = re.compile(rb"ignored?\d*|unused.*|expected")


def freeze_variables(source: Source, walk: Walk, member: Node, variables: list[Variable]) -> None:
    for variable in walk.bindings:
        if variable.name in walk.unbound:
            variable.frozen = Frozen.AMBIGUOUS
    prose = lexical.comments(walk.spelling(member))
    commented = comments.named(prose, {variable.name for variable in variables}) if prose else ()
    doubt = walk.misread or source.doubts(member)
    for variable in variables:
        if variable.frozen:
            continue
        if variable.name in commented:
            variable.frozen = Frozen.COMMENTED
        elif TOOL_NAME.fullmatch(variable.name):
            variable.frozen = Frozen.TOOL
        elif not PLAIN_NAME.fullmatch(variable.name):
            variable.frozen = Frozen.STYLE
        elif doubt:
            variable.frozen = Frozen.DOUBT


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
    """Freeze the parameters that are behaviour, and tie the others to their Javadoc."""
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
