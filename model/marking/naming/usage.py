"""What the embedder knows of a variable. Unlike the extractor, it may see other locals' names."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tree_sitter import Node

from model.features.facts import Kind, Role, label_of
from model.features.graphs import MAX_FACTS
from model.features.walk.origins import unwrapped
from model.java import grammar as g
from model.java.grammar import child, optional_child
from model.java.program import Function, Variable
from model.java.rename import RESERVED

_LOOPS = ("for_statement", "enhanced_for_statement", "while_statement", "do_statement")
_SAME_ELEMENTS = ("stream", "parallelStream", "filter", "sorted", "distinct")
_TAKES_ELEMENT = ("forEach", "filter", "map", "flatMap", "anyMatch", "allMatch", "noneMatch", "removeIf", "mapToInt")
_LABEL = re.compile(rb"[A-Za-z]\w+")
_LOOKED_AT = 160  # bytes of a first value, and of a line on either side of a use
_MOST_LABELS = 4  # of each kind of hint


class Hint:
    """The first byte of a fact that only the embedder sees. `Role` has those that the extractor sees too."""

    TYPE_ARGUMENT = b"G"
    OWNER = Role.HINT  # of the method or field that gives its first value
    COLLECTION = b"E"  # that it is an element of, or counts through
    IN_VALUE = b"L"  # another name in its first value
    NEAR_USE = b"U"  # a name on a line that uses it
    FUNCTION = b"F"
    RETURNED_BY = b"R"
    NEIGHBOUR = b"V"  # another variable of its function
    SITUATION = Role.SITUATION


class Usage(NamedTuple):
    name: str
    context: tuple[bytes, ...]  # the extractor's facts, less the name: the kind, the type, the origin, the uses
    hints: tuple[bytes, ...]

    @property
    def type(self) -> str:
        return label_of(self.context[1])


def usages_of(function: Function, text: bytes) -> Iterator[Usage]:
    """The usage of each of a function's variables. `text` is that of its file."""
    names = list(dict.fromkeys(variable.name for variable in function.variables))
    places = {name: place for place, name in enumerate(names)}
    first = function.node.child(0)
    in_test = function.name.startswith(b"test") or b"Test" in ((first and first.text) or b"")
    for variable in function.variables:
        place = places[variable.name]
        nearest = names[max(0, place - 3) : place] + names[place + 1 : place + 3]
        hints = [*_declaration_hints(variable, function, text), *(Hint.NEIGHBOUR + name for name in nearest)]
        hints.append((Hint.RETURNED_BY if Role.RETURNED in variable.uses else Hint.FUNCTION) + function.name)
        if in_test:
            hints.append(Hint.SITUATION + b"test")
        if variable.reassigned:
            hints.append(Hint.SITUATION + b"changed")
        context = tuple(variable.context[:MAX_FACTS])
        said = {variable.name, *(fact[1:] for fact in (*context, *hints))}
        if variable.value:
            start = variable.value.start_byte
            hints += _labels(Hint.IN_VALUE, text[start : min(variable.value.end_byte, start + _LOOKED_AT)], said)
        hints += _labels(Hint.NEAR_USE, b" ".join(_line(text, offset) for offset in variable.offsets[1:4]), said)
        yield Usage(variable.name.decode("latin-1"), context, tuple(hints))


def _labels(kind: bytes, code: bytes, said: set[bytes]) -> list[bytes]:
    """The first few names in a piece of code that no other fact has said."""
    found = (label for label in dict.fromkeys(_LABEL.findall(code)) if label not in said and label not in RESERVED)
    labels = list(islice(found, _MOST_LABELS))
    said.update(labels)
    return [kind + label for label in labels]


def _line(text: bytes, offset: int) -> bytes:
    before = text[max(0, offset - _LOOKED_AT) : offset].rpartition(b"\n")[2]
    return before + text[offset : offset + _LOOKED_AT].partition(b"\n")[0]


def _declaration_hints(variable: Variable, function: Function, text: bytes) -> Iterator[bytes]:
    value = unwrapped(variable.value) if variable.value else None
    declaration = _parent(variable.node)
    if declaration.kind_id == g.DECLARATOR:
        declaration = _parent(declaration)
    header = _parent(declaration)
    written = text[declaration.start_byte : variable.node.start_byte][:_LOOKED_AT]
    yield from (Hint.TYPE_ARGUMENT + label for label in _LABEL.findall(written.partition(b"<")[2])[-2:])
    owner = among = ""
    if variable.kind is Kind.EACH and value:
        among = _label(value)
    elif variable.kind is Kind.LAMBDA:
        among = _streamed(declaration)
    elif header.type == "for_statement":
        among = _counted(header, variable.name)
        yield Hint.SITUATION + b"counter"
    elif value and value.kind_id == g.ARRAY_ACCESS:
        among = _label(child(value, g.ARRAY))
    elif value and value.kind_id in (g.CALL, g.FIELD_ACCESS):
        owner = _label(optional_child(value, g.OBJECT))
    if owner:
        yield Hint.OWNER + owner.encode("latin-1")
    if among:
        yield Hint.COLLECTION + among.encode("latin-1")
    if variable.kind is Kind.LOCAL and _in_loop(header, function.node):
        yield Hint.SITUATION + b"loop"


def _parent(node: Node) -> Node:
    return node.parent or node


def _text(node: Node | None) -> str:
    return (node.text or b"").decode("latin-1") if node else ""


def _label(node: Node | None) -> str:
    """The last name in `name`, `a.name` or `a.name()`."""
    if node and node.kind_id in (g.CALL, g.FIELD_ACCESS):
        return _text(child(node, g.NAME if node.kind_id == g.CALL else g.FIELD))
    return _text(node) if node and node.kind_id == g.IDENTIFIER else ""


def _in_loop(block: Node, function: Node) -> bool:
    """Whether the block is a loop's body, or lies just inside one."""
    node = block
    for _ in range(5):
        if node == function:
            break
        node = _parent(node)
        if node.type in _LOOPS:
            return block.type != "for_statement"
    return False


def _counted(loop: Node, name: bytes) -> str:
    """The `items` of `i < items.size()`, or the `numItems` of `i < numItems`."""
    condition = optional_child(loop, g.CONDITION)
    if not condition or condition.kind_id != g.BINARY or child(condition, g.LEFT).text != name:
        return ""
    bound = child(condition, g.RIGHT)
    return _label(optional_child(bound, g.OBJECT)) if _label(bound) in ("size", "length") else _label(bound)


def _streamed(function: Node) -> str:
    """The `items` of `items.stream().filter(x -> ...)`."""
    call: Node | None = _parent(_parent(function))
    if function.type != "lambda_expression" or not call or call.kind_id != g.CALL or _label(call) not in _TAKES_ELEMENT:
        return ""
    call = optional_child(call, g.OBJECT)
    while call and call.kind_id == g.CALL and _label(call) in _SAME_ELEMENTS:
        call = optional_child(call, g.OBJECT)
    return _label(call)
