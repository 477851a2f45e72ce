"""Names that a teacher has written down for variables of the corpus.

A line holds a variable's key, its name, and the other names with spaces between them. Tabs part the three.
The key is a hash of the variable's name and context, so the file holds no code and outlasts most commits.
"""

from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b
from pathlib import Path

from model.errors import ScannerError
from model.features.words import split
from model.java.rename import is_legal
from model.marking.naming import guard
from model.marking.naming.change import change_of
from model.marking.naming.usage import Usage
from model.network.training.corpus import Rename

Suggestions = Mapping[str, list[str]]


def key_of(usage: Usage) -> str:
    return blake2b(b"\n".join((usage.name.encode(), *usage.context)), digest_size=6).hexdigest()


def read_suggestions(path: Path) -> Suggestions:
    try:
        rows = [line.split("\t") for line in path.read_text("utf-8-sig").splitlines() if line.strip()]
        return {key: names.split() for key, _, names in rows}
    except (OSError, ValueError):
        raise ScannerError(f"cannot read {path}: it must be UTF-8 text with three columns between tabs") from None


def taught(usage: Usage, names: Iterable[str]) -> Iterator[Rename]:
    """From a variable's name to each of a teacher's names that could be an option."""
    for name in names:
        if name.isascii() and is_legal(name.encode()):
            change = change_of(split(usage.name), split(name))
            if guard.keeps_meaning(change, guard.contrasts_in(usage.type)) and not guard.pads(change):
                yield Rename(usage.name, usage._replace(name=name))


def suggested_renames(usages: Iterable[Usage], suggestions: Suggestions) -> list[Rename]:
    return [rename for usage in usages for rename in taught(usage, suggestions.get(key_of(usage), ()))]
