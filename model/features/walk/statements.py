"""Visitors for statements and declarations: they open and close scopes."""

from tree_sitter import Node

from model.features.facts import Kind, Role
from model.features.spellings import SPELLING_BITS, Spelling
from model.features.walk import origins, patterns
from model.features.walk.expressions import visit_value
from model.features.walk.patterns import visit_where
from model.features.walk.state import VISIT, Walk, visit_children, visit_opaque, visits
from model.java import grammar as g
from model.java import lexical
from model.java.grammar import child, optional_child
from model.java.program import Frozen, Variable

_KEYWORDS = {
    "expression_statement": b";",
    "throw_statement": b";throw",
    "yield_statement": b";yield",
    "assert_statement": b";assert",
    "synchronized_statement": b";synchronized",
    "try_statement": b";try",
    "finally_clause": b";finally",
    "do_statement": b";loop",
}
_KEYWORD_TOKENS = {g.kind(node_type): token for node_type, token in _KEYWORDS.items()}
_AT, _F = b"@f"
_FINAL = Spelling.FINAL.value  # looking up a member of an enum is slow
_INFERRED_PARAMETERS = g.kind("inferred_parameters")
_SWITCH_LABEL = g.kind("switch_label")


@visits(*_KEYWORDS)
def _keyword_statement(walk: Walk, node: Node) -> None:
    walk.tokens.append(_KEYWORD_TOKENS[node.kind_id])
    for part in g.named_children(node):
        VISIT[part.kind_id](walk, part)


@visits("block", "constructor_body", "switch_block")
def _block(walk: Walk, node: Node) -> None:
    mark = len(walk.hidden)
    for part in g.named_children(node):
        VISIT[part.kind_id](walk, part)
    if len(walk.hidden) > mark:
        walk.leave(mark)


@visits("return_statement")
def _return(walk: Walk, node: Node) -> None:
    walk.tokens.append(b";return")
    for part in g.named_children(node):
        if variable := VISIT[part.kind_id](walk, part):
            variable.uses.add(Role.RETURNED)


@visits("break_statement", "continue_statement")
def _jump(walk: Walk, node: Node) -> None:
    """Emit nothing for a jump: its label is no variable, and rewriting a loop or a switch adds and removes jumps."""


@visits("labeled_statement")
def _labeled(walk: Walk, node: Node) -> None:
    for part in node.named_children[1:]:
        VISIT[part.kind_id](walk, part)


def _declare(walk: Walk, declaration: Node, declarator: Node, kind: bytes, type_node: Node) -> Variable:
    """Bring a typed variable into scope, and visit its initializer."""
    type_ = walk.type(type_node)
    if dimensions := optional_child(declarator, g.DIMENSIONS):
        type_ += walk.type(dimensions)
    variable = walk.enter(walk.create(child(declarator, g.NAME), kind, type_))
    if _AT in (head := walk.text[declaration.start_byte : type_node.end_byte]):
        walk.mention(lexical.names(head))
        variable.frozen = Frozen.ANNOTATED
    if kind is not Kind.EACH and (value := optional_child(declarator, g.VALUE)):
        lambdas = walk.lambdas
        walk.tokens.append(b";")
        walk.occur(variable)
        visit_value(walk, variable, value)
        if walk.lambdas != lambdas:
            variable.frozen = Frozen.LAMBDA
    return variable


@visits("local_variable_declaration")
def _locals(walk: Walk, node: Node) -> None:
    type_node = child(node, g.TYPE)
    if walk.watch:
        walk.watch(node)
    position, final = len(walk.tokens), False
    for part in g.named_children(node):
        kind = part.kind_id
        if kind == g.DECLARATOR:
            _declare(walk, node, part, Kind.LOCAL, type_node)
        elif kind == g.MODIFIERS:
            final = _has_final(walk, part)
    if final and len(walk.tokens) > position:  # without a value it has no token
        walk.spellings.append(position << SPELLING_BITS | _FINAL)


def _has_final(walk: Walk, modifiers: Node) -> bool:
    if walk.text[modifiers.start_byte] == _F:  # no other modifier starts with it
        return True
    return "final" in [part.type for part in modifiers.children]


def _start_declaration(walk: Walk, node: Node) -> None:
    """Note the spelling of a for-each, resource or catch variable, before its first token."""
    if walk.watch:
        walk.watch(node)
    if (first := node.named_child(0)) and first.kind_id == g.MODIFIERS and _has_final(walk, first):
        walk.spellings.append(len(walk.tokens) << SPELLING_BITS | _FINAL)


def declare_parameters(walk: Walk, parameters: Node, kind: bytes) -> None:
    for node in g.named_children(parameters):
        if node.kind_id == g.IDENTIFIER:
            walk.enter(walk.create(node, kind, b""))
        elif type_node := optional_child(node, g.TYPE):
            _declare(walk, node, node, kind, type_node)
        elif node.type == "spread_parameter":
            *_, type_node, declarator = g.parts(node)
            _declare(walk, node, declarator, kind, type_node).type += b"[]"


@visits("lambda_expression")
def _lambda(walk: Walk, node: Node) -> None:
    parameters, body = child(node, g.PARAMETERS), child(node, g.BODY)
    mark = len(walk.hidden)
    walk.lambdas += 1
    walk.depth += 1
    if parameters.kind_id == g.IDENTIFIER:
        walk.enter(walk.create(parameters, Kind.LAMBDA, b""))
    else:
        declare_parameters(walk, parameters, Kind.LAMBDA)
        if len(walk.hidden) == mark + 1 and parameters.kind_id == _INFERRED_PARAMETERS:
            walk.note(Spelling.LAMBDA_PARENTHESES)
    if walk.watch:
        walk.watch(node)
    walk.tokens.append(b"->")
    VISIT[body.kind_id](walk, body)
    walk.depth -= 1
    walk.leave(mark)


@visits("if_statement")
def _if(walk: Walk, node: Node) -> None:
    condition = child(node, g.CONDITION)
    bindings = len(walk.bindings)
    walk.tokens.append(b";if")
    visit_children(walk, condition)
    matches = len(walk.bindings) > bindings
    visit_where(walk, child(node, g.CONSEQUENCE), condition, True)
    if alternative := optional_child(node, g.ALTERNATIVE):
        visit_where(walk, alternative, condition, False)
    if matches and patterns.guards_rest_of_block(node):
        patterns.enter_bindings(walk, condition, False)


@visits("while_statement", "for_statement")
def _loop(walk: Walk, node: Node) -> None:
    """Visit a loop. A `for` gives the tokens of the `while` that it is short for."""
    mark = len(walk.hidden)
    for start in node.children_by_field_name("init"):
        if start.type != "local_variable_declaration":
            walk.tokens.append(b";")
        VISIT[start.kind_id](walk, start)
    walk.tokens.append(b";loop")
    if condition := optional_child(node, g.CONDITION):
        VISIT[condition.kind_id](walk, condition)
        if walk.bindings:
            patterns.enter_bindings(walk, condition, True)
    else:
        walk.tokens.append(b"true")
    body = child(node, g.BODY)
    VISIT[body.kind_id](walk, body)
    for update in node.children_by_field_name("update"):
        walk.tokens.append(b";")
        VISIT[update.kind_id](walk, update)
    walk.leave(mark)


@visits("enhanced_for_statement")
def _for_each(walk: Walk, node: Node) -> None:
    elements, body = child(node, g.VALUE), child(node, g.BODY)
    mark = len(walk.hidden)
    _start_declaration(walk, node)
    walk.tokens.append(b";each")
    VISIT[elements.kind_id](walk, elements)
    origin = origins.origin_of(walk, elements)  # before the variable can hide a field of its name
    variable = _declare(walk, node, node, Kind.EACH, child(node, g.TYPE))
    variable.value, variable.origin = elements, origin
    walk.occur(variable)
    VISIT[body.kind_id](walk, body)
    walk.leave(mark)


@visits("try_with_resources_statement")
def _try_with_resources(walk: Walk, node: Node) -> None:
    mark = len(walk.hidden)
    body = child(node, g.BODY)
    walk.tokens.append(b";try")
    for part in node.named_children:
        VISIT[part.kind_id](walk, part)
        if part == body:
            walk.leave(mark)


@visits("resource")
def _resource(walk: Walk, node: Node) -> None:
    if type_node := optional_child(node, g.TYPE):
        _start_declaration(walk, node)
        _declare(walk, node, node, Kind.RESOURCE, type_node)
    else:
        visit_children(walk, node)


@visits("catch_clause")
def _catch(walk: Walk, node: Node) -> None:
    walk.tokens.append(b";catch")
    _block(walk, node)


@visits("catch_formal_parameter")
def _catch_parameter(walk: Walk, node: Node) -> None:
    type_node = next(part for part in node.named_children if part.type == "catch_type")
    _start_declaration(walk, node)
    variable = _declare(walk, node, node, Kind.CATCH, type_node)
    walk.tokens.append(variable.type)
    walk.occur(variable)


@visits("switch_expression")
def _switch(walk: Walk, node: Node) -> None:
    walk.tokens.append(b";if")
    visit_children(walk, node)


@visits("switch_rule", "switch_block_statement_group")
def _case(walk: Walk, node: Node) -> None:
    """Visit a case. Its locals reach the end of the switch, but its pattern variables end with the case."""
    bound: list[Variable] = []
    for part in node.named_children:
        if part.kind_id == _SWITCH_LABEL:
            bound += _label(walk, part)
        else:
            VISIT[part.kind_id](walk, part)
    for variable in bound:
        walk.scope.pop(variable.name, None)


def _label(walk: Walk, node: Node) -> list[Variable]:
    bound: list[Variable] = []
    lambdas = walk.lambdas
    if walk.watch:
        walk.watch(node)
    for part in g.parts(node):
        walk.tokens.append(b";if")
        bindings = len(walk.bindings)
        VISIT[part.kind_id](walk, part)
        if part.type == "pattern":
            bound += map(walk.enter, walk.bindings[bindings:])
        elif part.type != "guard":
            visit_opaque(walk, part)  # an enum constant or a constant local
    if walk.lambdas != lambdas:  # `case up -> h -> h + 1` parses as declaring `up`
        walk.misread = True
    return bound
