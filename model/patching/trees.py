"""What marking changed anywhere in two trees, for code and names that a patch takes from other files."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache

from model.errors import ScannerError
from model.patching.pairs import FilePair, direction_of, lines_and_pairs
from model.patching.tokens import WORD

_SHORTEST_TELLING_LINE = 16  # bytes. Shorter lines stand in too many files to show where code came from
# The commits of a series ask about the same files again. A pair holds two syntax trees, so fewer of those are kept.
_CACHED_PAIRS, _CACHED_FILES = 512, 8192

pair_of = lru_cache(_CACHED_PAIRS)(FilePair)


class TreePair:
    """The Java files of both trees, by path."""

    def __init__(self, source: Mapping[str, bytes], target: Mapping[str, bytes]) -> None:
        self._target = list(target.values())
        self._differing = [(text, target[path]) for path, text in source.items() if target.get(path, text) != text]
        self.direction = direction_of(_pairs(self._differing))

    def sharing_lines(self, lines: Iterable[bytes]) -> list[FilePair]:
        """The files whose source has one of these lines, or pairs of lines, more often than their target."""
        telling = {line for line in lines if len(line) >= _SHORTEST_TELLING_LINE * len(line.splitlines())}
        return list(_pairs(texts for texts in self._differing if not telling.isdisjoint(_source_only_lines(*texts))))

    def counterpart(self, word: bytes) -> bytes:
        """The target's name for a variable whose name the target tree spells nowhere. Any other word is kept."""
        if word in self._target_words:
            return word
        pairs = _pairs(texts for texts in self._differing if word in _words(texts[0]))
        return next((pair.renames[word] for pair in pairs if word in pair.renames), word)

    @cached_property
    def _target_words(self) -> set[bytes]:
        return set().union(*map(_words, self._target))


def _pairs(texts: Iterable[tuple[bytes, bytes]]) -> Iterator[FilePair]:
    for source, target in texts:
        try:
            yield pair_of(source, target)
        except ScannerError:
            continue  # it differs by more than marking, which matters only if the patch touches it


@lru_cache(_CACHED_FILES)
def _source_only_lines(source: bytes, target: bytes) -> frozenset[bytes]:
    return frozenset(Counter(lines_and_pairs(source)) - Counter(lines_and_pairs(target)))


@lru_cache(_CACHED_FILES)
def _words(text: bytes) -> frozenset[bytes]:
    return frozenset(WORD.findall(text))
