"""Runs transforms over a file, and keeps track of which variable is which."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from random import Random

from model.evaluation.attacks.edits import Change, apply_edits
from model.evaluation.attacks.subject import Subject
from model.features.facts import Kind
from model.java.program import Function, Identity, JavaFile, Member, Variable
from model.reading.analysis import analyse
from model.reading.readings import collector_paused


@dataclass(frozen=True)
class Transform:
    name: str
    changes: Callable[[JavaFile, Random, Sequence[Subject]], Iterable[Change]]  # also given the trusted members


@dataclass(frozen=True)
class Attacked:
    """An attacked file as a scan reads it. The offsets and nodes in it may be those of an earlier text."""

    text: bytes
    functions: list[Function]
    variables: list[Variable]
    origins: list[int | None]  # for each variable, its index among the old ones; None if it is new
    changes: Counter[str]  # changes made, by transform


def each_member(name: str, transform: Callable[[Subject, Random], Iterable[Change]]) -> Transform:
    def changes(_: JavaFile, rng: Random, subjects: Sequence[Subject]) -> Iterator[Change]:
        for subject in subjects:
            subject.forget_new_names()
            yield from transform(subject, rng)

    return Transform(name, changes)


@collector_paused()
def attack(raw: bytes, transforms: Sequence[Transform], rng: Random, parameters: bool = False) -> Attacked:
    """Apply each transform in turn. Variables are numbered as `analyse(raw, parameters)` lists them."""
    return Target(raw, parameters).attack(transforms, rng)


class Target:
    """A file that is analysed once for any number of attacks. Each starts from the file as it was given."""

    def __init__(self, raw: bytes, parameters: bool) -> None:
        self.file = analyse(raw, parameters=True)  # an attack must know the parameters even if it may not rename them
        self.parameters = parameters

    def attack(self, transforms: Sequence[Transform], rng: Random) -> Attacked:
        counts: Counter[str] = Counter()
        origins = {variable.offsets[0]: number for number, variable in enumerate(self._variables(self.file))}
        target, edited = self, None  # `edited` is a text that has not been analysed yet
        for transform in transforms:
            if edited is not None:
                target, edited = Target(edited, self.parameters), None
            changes = list(transform.changes(target.file, rng, target._subjects))
            counts[transform.name] += len(changes)
            if changes:
                text, moved = apply_edits(target.file.source.text, chain.from_iterable(changes), sorted(origins))
                origins = {moved[place]: number for place, number in origins.items() if place in moved}
                edited = target.file.source.encode(text)
        return target._read(edited, origins, counts)

    def _read(self, edited: bytes | None, origins: dict[int, int], counts: Counter[str]) -> Attacked:
        """Read this file after some edits, or as it is. As in a scan, a member that is unchanged is walked once."""
        file = self.file if edited is None else analyse(edited, self.parameters, self._members)
        attacked = Attacked(file.source.encode(file.source.text), [], [], [], counts)
        for member in file.members:
            walked = self._members.get(member.identity, member) if member.identity else member
            shift, variables = member.node.start_byte - walked.node.start_byte, self._variables(walked)
            attacked.functions.extend(walked.functions)
            attacked.variables.extend(variables)
            attacked.origins.extend(origins.get(variable.offsets[0] + shift) for variable in variables)
        return attacked

    def _variables(self, code: JavaFile | Member) -> list[Variable]:
        return [v for f in code.functions for v in f.variables if self.parameters or v.kind is not Kind.PARAMETER]

    @cached_property
    def _subjects(self) -> list[Subject]:
        subjects = (Subject(self.file, member, self.parameters) for member in self.file.members)
        return [subject for subject in subjects if subject.trusted]

    @cached_property
    def _members(self) -> dict[Identity, Member]:
        text = self.file.source.text
        return {(m.node.kind_id, text[m.node.start_byte : m.node.end_byte]): m for m in self.file.members}
