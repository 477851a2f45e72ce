"""From a file's bytes to its functions and variables: the one entry for training, embedding and scanning."""

import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager
from threading import RLock

from tree_sitter import Node

from model.features import anchors
from model.features.walk.members import members, visit_member
from model.features.walk.state import Walk
from model.java import carriers, comments
from model.java.program import Identity, JavaFile, Member
from model.java.source import Source, UnreadableError, parse

MAX_NESTING = 10_000
_CALLS_PER_LEVEL = 4  # Python calls that the walk may need for one level of the tree
_WALKING = RLock()


def analyse(raw: bytes, parameters: bool = False, seen: Container[Identity] | None = None) -> JavaFile:
    """Analyse one file. Method parameters are among its variables only if `parameters` is set.

    Only a scan gives `seen`. A member that is among them is not walked again, and what only renaming needs is left
    out: the tree may lack the imports, and a variable's `tested` is right but its `carrier` may not be.
    Raises `UnreadableError` for a file that is no text or is past a limit. Syntax errors are not errors.
    """
    renaming = seen is None
    source = parse(raw, imports=renaming)
    argument_names = comments.argument_names(source.text) if parameters else None
    with deep_walk():
        found = members(source.text, source.root)
        # A member can be skipped only if nothing outside it affects it: no parameters, and a file that parsed cleanly.
        if seen is None or parameters or source.doubt or source.root.has_error:
            return JavaFile(source, [_member(source, node, header, argument_names, renaming) for node, header in found])
        return JavaFile(source, [_member_unless_seen(source, node, header, seen) for node, header in found])


@contextmanager
def deep_walk() -> Iterator[None]:
    """Let a walk go as deep as `MAX_NESTING`. The limit is the whole process's, so threads take turns."""
    with _WALKING:
        # Calls from Python to Python use no C stack, so only this limit bounds the walk's depth.
        limit = sys.getrecursionlimit()
        sys.setrecursionlimit(limit + MAX_NESTING * _CALLS_PER_LEVEL)
        try:
            yield
        except RecursionError:
            raise UnreadableError(f"nested deeper than the limit of {MAX_NESTING:,} levels") from None
        finally:
            sys.setrecursionlimit(limit)


def _member_unless_seen(source: Source, node: Node, record_header: bytes, seen: Container[Identity]) -> Member:
    identity = node.kind_id, source.text[node.start_byte : node.end_byte]
    if identity in seen:
        return Member(node, [], record_header, identity)
    member = _member(source, node, record_header, None, renaming=False)
    member.identity = identity
    return member


def _member(
    source: Source, node: Node, record_header: bytes, argument_names: set[bytes] | None, renaming: bool
) -> Member:
    """Walk one member. Parameters are kept only if `argument_names`, from `comments.argument_names`, is given."""
    walk = Walk(source.text)
    visit_member(walk, node)
    member = Member(node, walk.functions, record_header)
    variables = []
    for function in member.functions:
        if argument_names is None:
            del function.variables[: function.arity]
        else:
            carriers.freeze_parameters(source.text, member, function, argument_names)
        if function.variables:
            function.variables.sort(key=lambda variable: variable.offsets[0])
            variables += function.variables
    if variables:
        anchors.set_contexts(variables)
        carriers.freeze_by_names(walk, node, variables)
        if renaming:
            carriers.freeze_by_surroundings(source, walk, node, variables)
        for function in member.functions:
            if function.variables:
                anchors.set_anchors(function)
    return member
