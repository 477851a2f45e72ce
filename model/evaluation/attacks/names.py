"""Type II's naming styles, and Type III: new names drawn from real code."""

from collections.abc import Iterator, Sequence
from random import Random

from model.evaluation.attacks.edits import Change, Rewrite
from model.evaluation.attacks.subject import Subject
from model.features import words
from model.features.facts import Kind
from model.java.program import Variable
from model.java.rename import RESERVED

_DRAWS = 50  # tries to draw a free name before a number is appended; chosen by hand


def naming_style(subject: Subject, rng: Random) -> Iterator[Change]:
    """Each name takes another of camelCase, PascalCase, snake_case and _underscore."""
    restyled: dict[bytes, bytes] = {}
    for variable in _renameable(subject):
        if variable.name not in restyled:
            free = [name for name in _styles(variable.name) if subject.is_free(name) and name not in RESERVED]
            if not free:
                continue
            restyled[variable.name] = rng.choice(free)
            subject.new_names.add(restyled[variable.name])
        yield _rename(variable, restyled[variable.name])


def substitution(probability: float, names: Sequence[bytes], subject: Subject, rng: Random) -> Iterator[Change]:
    for variable in _renameable(subject):
        if rng.random() < probability:
            drawn = (name for _ in range(_DRAWS) if subject.is_free(name := rng.choice(names)))
            name = next(drawn, None) or subject.fresh(rng.choice(names))
            subject.new_names.add(name)
            yield _rename(variable, name)


def _renameable(subject: Subject) -> Iterator[Variable]:
    """The variables that can be renamed. They are more than the carriers: a leaker ignores comments and linters."""
    for variable in subject.variables:
        is_parameter = variable.kind is Kind.PARAMETER
        if (subject.parameters and variable.carrier) if is_parameter else subject.all_uses_known(variable):
            yield variable


def _rename(variable: Variable, name: bytes) -> Change:
    return [Rewrite(offset, offset + len(variable.name), [name]) for offset in variable.offsets]


def _styles(name: bytes) -> list[bytes]:
    parts = words.split(name.decode("latin-1"))
    if not parts or parts[0].isdigit() or not name.isascii():
        return []
    pascal = "".join(part.capitalize() for part in parts)
    camel = pascal[0].lower() + pascal[1:]
    return [style.encode() for style in dict.fromkeys([camel, pascal, "_".join(parts), "_" + camel])]
