"""Folds temporaries out of a function's tokens, so that `T t = f(); x = t;` has the fingerprint of `x = f();`."""

from model.features.facts import Kind
from model.java.program import Function

_STATEMENT = b";"
_ASSIGN = b"="


def folded(function: Function) -> tuple[list[bytes], list[list[int]]]:
    """The tokens without temporaries, and each variable's positions in them. A temporary's is that of its `=`."""
    tokens = function.tokens
    positions = [variable.positions for variable in function.variables]
    copies = [
        (places[1], start, places[0])
        for variable in function.variables
        if len(places := variable.positions) == 2
        and variable.kind is Kind.LOCAL
        and (start := _copy_start(tokens, *places))
    ]
    if not copies:
        return tokens, positions
    destinations: dict[int, int] = {}  # for a copy's target, the definition that it moves up to
    targets: dict[int, range] = {}
    dropped: set[int] = set()
    for use, start, definition in sorted(copies):
        destinations[start + 1] = destination = destinations.get(definition, definition)
        targets[destination] = range(start + 1, use - 1)
        dropped.update(range(start, use + 1))
    order = [new for old in range(len(tokens)) if old not in dropped for new in targets.get(old, (old,))]
    moved = {old: new for new, old in enumerate(order)}
    temporaries = {definition: moved[destinations.get(definition, definition) + 1] for _, _, definition in copies}
    return [tokens[old] for old in order], [
        [temporaries[places[0]]] if places and places[0] in temporaries else [moved[p] for p in places if p in moved]
        for places in positions
    ]


def _copy_start(tokens: list[bytes], definition: int, use: int) -> int | None:
    """The position of the `;` in `; target = t`, or None unless `t` is defined by `; t =` and used in that way."""
    if tokens[use - 1] != _ASSIGN or tokens[definition - 1] != _STATEMENT or tokens[definition + 1] != _ASSIGN:
        return None
    if use + 1 < len(tokens) and not tokens[use + 1].startswith(_STATEMENT):
        return None
    start = next((at for at in range(use - 2, definition, -1) if tokens[at].startswith(_STATEMENT)), None)
    return start if start and tokens[start] == _STATEMENT else None
