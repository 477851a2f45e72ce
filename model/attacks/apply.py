"""Runs transforms over a file, and keeps track of which variable is which."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from random import Random

from model.attacks.edits import Site, apply_edits
from model.attacks.subject import Subject
from model.java.analysis import analyse
from model.java.program import JavaFile, Kind
from model.reading import collector_paused


@dataclass(frozen=True)
class Transform:
    name: str
    sites: Callable[[JavaFile, Random, bool], Iterable[Site]]  # its last argument: whether to rename parameters


@dataclass(frozen=True)
class Attacked:
    text: bytes
    origins: list[int | None]  # for each variable of `text`, its index among the old ones; None if it is new
    sites: Counter[str]  # changes made, by transform


def each_member(name: str, transform: Callable[[Subject, Random], Iterable[Site]]) -> Transform:
    def sites(file: JavaFile, rng: Random, parameters: bool) -> Iterator[Site]:
        for member in file.members:
            subject = Subject(file, member, parameters)
            if subject.trusted:
                yield from transform(subject, rng)

    return Transform(name, sites)


def whole_file(name: str, transform: Callable[[JavaFile, Random], Iterable[Site]]) -> Transform:
    return Transform(name, lambda file, rng, _: () if file.source.doubt else transform(file, rng))


def attack(raw: bytes, transforms: Iterable[Transform], rng: Random, parameters: bool = False) -> Attacked:
    """Apply each transform in turn. Variables are numbered as `analyse(raw, parameters)` lists them."""
    counts: Counter[str] = Counter()
    with collector_paused():
        file = analyse(raw, parameters=True)
        origins = {place: number for number, place in enumerate(_places(file, parameters))}
        for transform in transforms:
            sites = list(transform.sites(file, rng, parameters))
            counts[transform.name] += len(sites)
            if sites:
                text, moved = apply_edits(file.source.text, (edit for site in sites for edit in site), sorted(origins))
                origins = {moved[place]: number for place, number in origins.items() if place in moved}
                raw = file.source.encode(text)
                file = analyse(raw, parameters=True)
        return Attacked(raw, [origins.get(place) for place in _places(file, parameters)], counts)


def _places(file: JavaFile, parameters: bool) -> list[int]:
    """Where each variable is declared."""
    return [variable.offsets[0] for variable in file.variables if parameters or variable.kind is not Kind.PARAMETER]
