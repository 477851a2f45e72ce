"""Visitors for expressions: they resolve names, note what each variable takes part in, and emit tokens."""

from tree_sitter import Node

from model.features import tokens
from model.features.facts import Role
from model.features.spellings import SPELLING_BITS, Spelling
from model.features.tokens import LOCAL
from model.features.walk import origins
from model.features.walk.patterns import enter_bindings, visit_where
from model.features.walk.state import VISIT, Walk, visit_children, visit_opaque, visits
from model.java import grammar as g
from model.java import lexical
from model.java.grammar import child, optional_child
from model.java.program import Frozen, Variable

_ARGUMENT_LIST = g.kind("argument_list")
_TYPE_ARGUMENTS = g.kind("type_arguments")
# Looking up a member of an enum is slow.
_THIS, _PARENTHESES = Spelling.THIS.value, Spelling.PARENTHESES.value
_SIGNS = (b"+", b"-")
_OPERATIONS = (g.BINARY, g.kind("ternary_expression"))


@visits("identifier")
def _identifier(walk: Walk, node: Node) -> Variable | None:
    start = node.start_byte
    name = walk.text[start : node.end_byte]
    variable = walk.scope.get(name)
    if variable is None:
        if walk.watch:
            walk.watch(node)
        walk.tokens.append(name)
        walk.unbound.add(name)
    elif variable.depth == walk.depth:
        variable.offsets.append(start)
        variable.positions.append(len(walk.tokens))
        walk.tokens.append(LOCAL)
    else:
        variable.frozen = Frozen.CAPTURED
        variable.offsets.append(start)
        walk.tokens.append(LOCAL)
    return variable


@visits(*g.PLAIN_LITERALS, "this", "super")
def _plain(walk: Walk, node: Node) -> None:
    walk.tokens.append(walk.text[node.start_byte : node.end_byte])


@visits(*g.TEXT_LITERALS)
def _text(walk: Walk, node: Node) -> None:
    walk.tokens.append(tokens.stable(walk.text[node.start_byte : node.end_byte]))


@visits(*g.TYPES)
def _type(walk: Walk, node: Node) -> None:
    walk.tokens.append(walk.type(node))


@visits(*g.COMMENTS)
def _comment(walk: Walk, node: Node) -> None:
    """Skip a comment: `model.java.carriers` reads comments as text."""


@visits("parenthesized_expression")
def _parentheses(walk: Walk, node: Node) -> Variable | None:
    variable = None
    for part in g.named_children(node):
        kind = part.kind_id
        variable = VISIT[kind](walk, part) or variable
        if kind in _OPERATIONS:
            walk.spellings.append(walk.operator << SPELLING_BITS | _PARENTHESES)
    return variable


@visits("method_invocation")
def _call(walk: Walk, node: Node) -> None:
    receiver, name_node = optional_child(node, g.OBJECT), child(node, g.NAME)
    name = walk.text[name_node.start_byte : name_node.end_byte]
    if receiver is not None:
        kind = receiver.kind_id
        if kind == g.THIS:
            walk.note(Spelling.THIS)
        elif variable := VISIT[kind](walk, receiver):
            variable.uses.add(Role.RECEIVER + name)
        if node.named_child_count > 3:
            _qualifiers(walk, node, receiver)
    if walk.watch:
        walk.watch(node)
    walk.tokens.append(name)
    _arguments(walk, child(node, g.ARGUMENTS), name)


def _qualifiers(walk: Walk, node: Node, receiver: Node) -> None:
    """Visit a call's qualifiers. In `x.super.f()` and `x.this` the receiver is a type, as is all in `<T>`."""
    for part in node.named_children[1:]:
        if part.kind_id == _TYPE_ARGUMENTS:
            visit_opaque(walk, part)
        elif part.kind_id in (g.SUPER, g.THIS):
            visit_opaque(walk, receiver)


def _arguments(walk: Walk, node: Node, callee: bytes) -> None:
    walk.tokens.append(b"(")
    if node.named_child_count:
        for argument in g.named_children(node):
            if variable := VISIT[argument.kind_id](walk, argument):
                variable.uses.add(Role.ARGUMENT + callee)
    walk.tokens.append(b")")


@visits("object_creation_expression", "explicit_constructor_invocation")
def _creation(walk: Walk, node: Node) -> None:
    walk.tokens.append(b"new")
    for part in g.named_children(node):
        if part.kind_id == _ARGUMENT_LIST:
            _arguments(walk, part, walk.tokens[-1])
        else:
            VISIT[part.kind_id](walk, part)


@visits("field_access")
def _field_access(walk: Walk, node: Node) -> None:
    owner, field = child(node, g.OBJECT), child(node, g.FIELD)
    name = walk.text[field.start_byte : field.end_byte]
    kind = owner.kind_id
    if kind == g.THIS:
        walk.spellings.append(len(walk.tokens) << SPELLING_BITS | _THIS)
        if walk.watch:
            walk.watch(node)
    elif variable := VISIT[kind](walk, owner):
        variable.uses.add(Role.OWNER + name)
    if name == b"this" or node.named_child_count > 2:
        _qualifiers(walk, node, owner)
    walk.tokens.append(name)


@visits("method_reference")
def _method_reference(walk: Walk, node: Node) -> None:
    walk.lambdas += 1
    owner, *rest = g.parts(node)
    name = walk.spelling(node.children[-1])
    if name == b"new":
        visit_opaque(walk, owner)
    if variable := VISIT[owner.kind_id](walk, owner):
        variable.uses.add(Role.RECEIVER + name)
    if rest:
        _qualifiers(walk, node, owner)
    walk.tokens += b"::", name


@visits("array_access")
def _array_access(walk: Walk, node: Node) -> None:
    array, index = child(node, g.ARRAY), child(node, g.INDEX)
    if variable := VISIT[array.kind_id](walk, array):
        variable.uses.add(Role.INDEXED)
    walk.tokens.append(b"[")
    if variable := VISIT[index.kind_id](walk, index):
        variable.uses.add(Role.INDEX)
    walk.tokens.append(b"]")


@visits("array_creation_expression")
def _array_creation(walk: Walk, node: Node) -> None:
    walk.tokens.append(b"new[]")
    visit_children(walk, node)


@visits("binary_expression")
def _binary(walk: Walk, node: Node) -> None:
    parts = node.children
    left, sign, right = parts[0], parts[1] if len(parts) == 3 else child(node, g.OPERATOR), parts[-1]
    operator = walk.text[sign.start_byte : sign.end_byte]
    if operator in (b"&&", b"||"):
        _conditions(walk, node, left, right, operator)
    else:
        VISIT[left.kind_id](walk, left)
        if walk.watch:
            walk.watch(node)
        position = len(walk.tokens)
        walk.tokens.append(operator)
        VISIT[right.kind_id](walk, right)
        walk.operator = position


def _conditions(walk: Walk, node: Node, left: Node, right: Node, operator: bytes) -> None:
    """Visit a whole chain of `&&` or of `||`, so that each operand's patterns enter scope once."""
    later = [right]
    while left.kind_id == g.BINARY and walk.spelling(child(left, g.OPERATOR)) == operator:
        later.append(child(left, g.RIGHT))
        left = child(left, g.LEFT)
    mark, both = len(walk.hidden), operator == b"&&"
    VISIT[left.kind_id](walk, left)
    for right in reversed(later):
        if walk.watch and right is later[0]:
            walk.watch(node)
        position = len(walk.tokens)
        walk.tokens.append(b";if" if both else operator)  # as in nested conditions
        if walk.bindings:
            enter_bindings(walk, left, both)
        VISIT[right.kind_id](walk, right)
        left = right
    walk.operator = position
    walk.leave(mark)


@visits("unary_expression")
def _unary(walk: Walk, node: Node) -> None:
    start = node.start_byte
    walk.tokens.append(walk.text[start : start + 1])
    operand = child(node, g.OPERAND)
    VISIT[operand.kind_id](walk, operand)


@visits("ternary_expression")
def _ternary(walk: Walk, node: Node) -> None:
    condition = child(node, g.CONDITION)
    VISIT[condition.kind_id](walk, condition)
    if walk.watch:
        walk.watch(node)
    position = len(walk.tokens)
    walk.tokens.append(b"?")
    visit_where(walk, child(node, g.CONSEQUENCE), condition, True)
    walk.tokens.append(b":")
    visit_where(walk, child(node, g.ALTERNATIVE), condition, False)
    walk.operator = position


@visits("update_expression")
def _update(walk: Walk, node: Node) -> None:
    text = walk.spelling(node)
    variable = _parentheses(walk, node)
    if walk.watch:
        walk.watch(node)
    if text[:1] in _SIGNS:
        walk.note(Spelling.PREFIX)
    _step(walk, variable, b"+=" if text.endswith(b"++") or text.startswith(b"++") else b"-=")


def _step(walk: Walk, variable: Variable | None, operator: bytes) -> None:
    """Emit the tokens of `x += 1` or `x -= 1`, however the step was written."""
    if variable:
        variable.uses.add(Role.STEPPED)
        variable.reassigned = True
    walk.tokens += operator, b"1"


@visits("assignment_expression")
def _assignment(walk: Walk, node: Node) -> None:
    left, right = child(node, g.LEFT), child(node, g.RIGHT)
    operator = walk.spelling(child(node, g.OPERATOR))
    target = VISIT[left.kind_id](walk, left)
    if walk.watch:
        walk.watch(node)
    if operator != b"=":
        if operator in (b"+=", b"-=") and walk.spelling(right) == b"1":
            _step(walk, target, operator)
        else:
            if target:
                target.reassigned = True
            walk.tokens.append(operator)
            VISIT[right.kind_id](walk, right)
    elif right.kind_id == g.BINARY and (step := _spelled_out_step(walk, left, right)):
        _visit_silently(walk, child(right, g.LEFT))
        _step(walk, target, step)
    else:
        visit_value(walk, target, right)


def _spelled_out_step(walk: Walk, target: Node, value: Node) -> bytes | None:
    """The operator that `x = x + 1` or `x = x - 1` is short for."""
    if walk.spelling(child(value, g.RIGHT)) != b"1":
        return None
    operator = walk.spelling(child(value, g.OPERATOR))
    same = walk.spelling(child(value, g.LEFT)) == walk.spelling(target)
    return operator + b"=" if same and operator in b"+-" else None


def _visit_silently(walk: Walk, node: Node) -> None:
    """Resolve the names in a node, and keep it out of the tokens."""
    mark = len(walk.tokens)
    VISIT[node.kind_id](walk, node)
    del walk.tokens[mark:]
    while walk.spellings and walk.spellings[-1] >> SPELLING_BITS >= mark:
        walk.spellings.pop()
    for variable in filter(None, map(walk.scope.get, lexical.names(walk.spelling(node)))):
        while variable.depth == walk.depth and variable.positions and variable.positions[-1] >= mark:
            variable.positions.pop()


def visit_value(walk: Walk, target: Variable | None, value: Node) -> None:
    """Visit the right side of an assignment or initializer."""
    walk.tokens.append(b"=")
    if target:
        origins.assign(walk, target, value)
    if source := VISIT[value.kind_id](walk, value):
        source.uses.add(Role.COPIED)
