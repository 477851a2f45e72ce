"""Cross-entropy of code under a token 3-gram model that has not seen its file."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from math import log2
from statistics import fmean

from model.evaluation.accuracy import Figures
from model.evaluation.attacks.tokens import tokens
from model.evaluation.samples import Sample

_VOCABULARY = 1 << 20  # the tokens that might be written, over which the chance of an unseen one is spread
Context = tuple[bytes, ...]


class Trigrams:
    """A 3-gram model of tokens, with Witten-Bell interpolation."""

    def __init__(self, texts: Iterable[bytes]) -> None:
        following: dict[Context, dict[bytes, int]] = defaultdict(dict)
        for (first, second, token), count in Counter(chain.from_iterable(map(_trigrams, texts))).items():
            for context in (), (second,), (first, second):
                counts = following[context]
                counts[token] = counts.get(token, 0) + count
        self._following = {context: (counts, sum(counts.values())) for context, counts in following.items()}
        self._bits = cache(lambda trigram: -log2(self.probability(*trigram)))  # most trigrams recur

    def entropy(self, text: bytes) -> float:
        """The text's cross-entropy in bits a token."""
        return fmean(list(map(self._bits, _trigrams(text))))

    def probability(self, first: bytes, second: bytes, token: bytes) -> float:
        """The probability that `token` follows `first` and `second`."""
        probability = 1 / _VOCABULARY
        for context in (), (second,), (first, second):
            if not (seen := self._following.get(context)):
                break
            counts, total = seen
            probability = (counts.get(token, 0) + len(counts) * probability) / (total + len(counts))
        return probability


def _trigrams(text: bytes) -> Iterator[tuple[bytes, bytes, bytes]]:
    padded = [b"", b"", *tokens(text)]
    return zip(padded, padded[1:], padded[2:], strict=False)


def entropy(samples: Sequence[Sample]) -> Figures:
    """The mean entropy before and after marking. Each half of the files is scored by a model of the other half."""
    halves = {path: number % 2 for number, path in enumerate(dict.fromkeys(sample.path for sample in samples))}
    if len(halves) < 2:
        return {"entropy_original": None, "entropy_marked": None}
    models = [Trigrams(sample.original for sample in samples if halves[sample.path] != half) for half in (0, 1)]
    scorers = [cache(model.entropy) for model in models]  # marking leaves many functions as they were
    return {
        "entropy_original": fmean(scorers[halves[sample.path]](sample.original) for sample in samples),
        "entropy_marked": fmean(scorers[halves[sample.path]](sample.marked) for sample in samples),
    }
