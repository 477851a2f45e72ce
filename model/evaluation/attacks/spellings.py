"""The attack that gives every spelling site the same form, as a linter with automatic fixes would."""

from collections.abc import Iterator
from random import Random

from model.evaluation.attacks import edits
from model.evaluation.attacks.apply import Transform
from model.java.program import JavaFile
from model.marking.spellings.find import find_spellings


def uniform_spellings(explicit: bool) -> Transform:
    """The transform that makes every site explicit, or every site plain."""

    def changes(file: JavaFile, _rng: Random, _subjects: object) -> Iterator[edits.Change]:
        # Insertions at one offset are made in the order of their sites here, which must be their sorted order.
        for site in sorted(find_spellings(file), key=lambda site: site.edits):
            if site.explicit != explicit:
                yield [edits.Rewrite(start, end, [text] if text else []) for start, end, text in site.edits]

    return Transform("explicit spellings" if explicit else "plain spellings", changes)
