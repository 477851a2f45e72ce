"""Cross-entropy of code under a token 3-gram model that has not seen its file."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import log2
from statistics import fmean

from model.attacks.tokens import tokens
from model.evaluation.accuracy import Figures
from model.evaluation.trial import Sample

_VOCABULARY = 1 << 20  # the tokens that might be written, over which the chance of an unseen one is spread
Context = tuple[bytes, ...]


class Trigrams:
    """With Witten-Bell interpolation."""

    def __init__(self, texts: Iterable[bytes]) -> None:
        following: dict[Context, Counter[bytes]] = defaultdict(Counter)
        for text in texts:
            for contexts, token in _steps(text):
                for context in contexts:
                    following[context][token] += 1
        self._following = {context: (counts, counts.total()) for context, counts in following.items()}

    def entropy(self, text: bytes) -> float:
        """In bits a token."""
        return fmean(-log2(self.probability(contexts, token)) for contexts, token in _steps(text))

    def probability(self, contexts: Iterable[Context], token: bytes) -> float:
        probability = 1 / _VOCABULARY
        for context in contexts:
            if context in self._following:
                counts, total = self._following[context]
                probability = (counts[token] + len(counts) * probability) / (total + len(counts))
        return probability


def _steps(text: bytes) -> Iterator[tuple[list[Context], bytes]]:
    """Each token, after its contexts from the shortest to the longest."""
    first = second = b""
    for token in tokens(text):
        yield [(), (second,), (first, second)], token
        first, second = second, token


def entropy(samples: Sequence[Sample]) -> Figures:
    """Each half of the files is scored by a model of the other half, unmarked."""
    halves = {path: number % 2 for number, path in enumerate(dict.fromkeys(sample.path for sample in samples))}
    if len(halves) < 2:
        return {"entropy_original": None, "entropy_marked": None}
    models = [Trigrams(sample.original for sample in samples if halves[sample.path] != half) for half in (0, 1)]
    return {
        "entropy_original": fmean(models[halves[sample.path]].entropy(sample.original) for sample in samples),
        "entropy_marked": fmean(models[halves[sample.path]].entropy(sample.marked) for sample in samples),
    }
