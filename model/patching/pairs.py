"""How a file of the source tree differs from its counterpart, and which of the two trees is the original."""

from collections.abc import Iterable
from enum import Enum, auto
from functools import cached_property
from itertools import pairwise

from model.features.spellings import Spelling
from model.java import lexical
from model.java.edits import edited
from model.java.program import Variable
from model.patching.outline import Outline, name_edits, variables_of
from model.patching.refusal import UntranslatableError
from model.patching.tokens import WORD

NOT_ONLY_MARKING = "the file differs between the two trees by more than marking: give trees of the same release"

# A side is the original if it has more signs than this many for each sign of the other side, plus the margin.
# A fresh copy has no sign at all, and a hotfix adds one now and then. Chosen by hand.
_SIGN_RATIO, _SIGN_MARGIN = 4, 2
_ENOUGH_SIGNS = 30


class Direction(Enum):
    TO_COPY = auto()  # the source is the original
    TO_ORIGINAL = auto()
    UNKNOWN = auto()  # the trees show too little, or both are copies


class FilePair:
    def __init__(self, source: bytes, target: bytes) -> None:
        self.source = Outline(source)
        self.target = self.source if source == target else Outline(target)
        if self.source.keys != self.target.keys:
            raise UntranslatableError(NOT_ONLY_MARKING)
        variables = zip(self.source.file.variables, self.target.file.variables, strict=True)
        self.names: dict[Variable, bytes] = {ours: theirs.name for ours, theirs in variables}
        self.renames = {variable.name: name for variable, name in self.names.items() if name != variable.name}

    @cached_property
    def switched(self) -> set[tuple[int, Spelling]]:
        """The source's sites that the target spells in the other form."""
        functions = zip(self.source.file.functions, self.target.file.functions, strict=True)
        codes = [set(ours.spellings) ^ set(theirs.spellings) for ours, theirs in functions]
        if not any(codes):
            return set()
        return {place for place, site in self.source.sites.items() if site.code in codes[site.function]}

    @cached_property
    def translated(self) -> bytes:
        """The source with the target's names and spellings. It keeps its own layout and comments."""
        spellings = [edit for place in self.switched for edit in self.source.sites[place].edits]
        return edited(self.source.text, name_edits(self.names) + spellings)

    @cached_property
    def changed_lines(self) -> dict[bytes, bytes]:
        """Each line, without its indentation, that only the source has, and what the target has for it."""
        lines = zip(stripped_lines(self.source.text), stripped_lines(self.translated), strict=True)
        return {ours: theirs for ours, theirs in lines if ours != theirs and ours not in self.target_lines}

    @cached_property
    def target_lines(self) -> set[bytes]:
        return set(stripped_lines(self.target.text))

    @cached_property
    def target_words(self) -> set[bytes]:
        return set(WORD.findall(self.target.text))

    def is_only_in_source(self, name: bytes) -> bool:
        """Whether it is a variable's name that the target's file spells nowhere."""
        return name in self.renames and name not in self.target_words

    @cached_property
    def changed_tokens(self) -> set[int]:
        """The source's tokens that have another name or spelling in the target."""
        offsets = {at for variable, name in self.names.items() if name != variable.name for at in variable.offsets}
        named = {index for index, start in enumerate(self.source.starts) if start in offsets}
        return named | {index for index, _ in self.switched}

    @cached_property
    def signs(self) -> tuple[int, int]:
        """How many renamed variables show that the source is the original, and how many show it of the target.

        Marking never picks a name that the original spells in that member. So if one side's name for a variable
        also stands in the other side's member, as in `int length = text.size()` for `int size`, it is no mark's.
        """
        for_source = for_target = 0
        for ours, theirs in zip(self.source.file.members, self.target.file.members, strict=True):
            if renames := {(v.name, self.names[v]) for v in variables_of(ours) if v.name != self.names[v]}:
                our_words = set(lexical.names(self.source.text[slice(*ours.node.byte_range)]))
                their_words = set(lexical.names(self.target.text[slice(*theirs.node.byte_range)]))
                for_source += sum(old in their_words for old, _ in renames)
                for_target += sum(new in our_words for _, new in renames)
        return for_source, for_target


def stripped_lines(text: bytes) -> list[bytes]:
    return [line.strip() for line in text.split(b"\n")]


def lines_and_pairs(text: bytes) -> list[bytes]:
    """Each line without its indentation, and each two in a row, by which a line that is too short alone is known."""
    lines = list(filter(None, stripped_lines(text)))
    return [*lines, *map(b"\n".join, pairwise(lines))]


def direction_of(pairs: Iterable[FilePair]) -> Direction:
    """Which way a translation between these files goes. It reads only as many of them as it needs."""
    for_source = for_target = 0
    for pair in pairs:
        for_source += pair.signs[0]
        for_target += pair.signs[1]
        if for_source + for_target >= _ENOUGH_SIGNS:
            break
    if for_source > _SIGN_RATIO * for_target + _SIGN_MARGIN:
        return Direction.TO_COPY
    return Direction.TO_ORIGINAL if for_target > _SIGN_RATIO * for_source + _SIGN_MARGIN else Direction.UNKNOWN
