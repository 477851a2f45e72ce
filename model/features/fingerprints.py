"""Fingerprints of functions and of the variables in them, made for a whole batch at once.

They see no variable's name and hold no source text. Registered releases depend on every constant here, so
all hashing is CRC-32 or unsigned arithmetic, which no version of Python and no platform changes.
"""

from collections import defaultdict
from itertools import count
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from model.arrays import spread
from model.features import boilerplate
from model.features.folding import folded
from model.features.tokens import LOCAL
from model.java.program import Function

BINS = 32  # of a sketch
EMPTY = 0
"""A bin of a sketch that no run of tokens fell into."""

FUNCTION_PRINT = [
    ("digest", "<u8"),  # of all its tokens
    ("wording", "<u2", (BINS,)),  # a MinHash sketch of its runs of tokens
    ("shape", "<u2", (BINS,)),  # the same with all names alike: it survives renamed classes, methods and fields
    ("length", "<u4"),  # in tokens
    ("signature", "<u2"),  # of its name and arity, only to tell equal bodies apart
    ("substance", "<u2"),  # see `boilerplate.substance`
]
VARIABLE_PRINT = [
    ("surroundings", "<u8"),  # one bit for the wording and one for the shape around each occurrence
    ("place", "<u4"),  # of its first occurrence among the function's tokens
    ("declaration", "<u2"),  # of its kind and type
]

_WORDING_RUN, _SHAPE_RUN = 3, 6  # tokens in a run
_PAD = b" padding "  # no token starts with a space
_PADDING = [_PAD] * (_SHAPE_RUN - 1)  # between functions, so that no run spans two
_ANY_NAME = 2  # the shape of every name: even, so it is no token's hash
_KEYWORDS = frozenset((LOCAL, b"new", b"new[]", b"null", b"true", b"false", b"this", b"super"))
_STARTS_NAME = np.array([chr(byte).isalpha() or byte in b"_$" or byte >= 0x80 for byte in range(256)])
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # 2**64 divided by the golden ratio

Hashes = NDArray[np.uint64]


def _hashes(tokens: list[bytes]) -> tuple[Hashes, Hashes]:
    """The hash of each token's wording, and that of its shape. Only padding has 0."""
    numbers: defaultdict[bytes, int] = defaultdict(count().__next__)  # of the distinct tokens, as they come
    padding, inferred_type = numbers[_PAD], numbers[b""]
    keywords = [numbers[keyword] for keyword in _KEYWORDS]
    stream = np.fromiter(map(numbers.__getitem__, tokens), np.int64, len(tokens))
    wording = np.fromiter(map(crc32, numbers), np.uint64) | np.uint64(1)
    first_bytes = np.array(list(numbers), "S1").view(np.uint8)
    named = _STARTS_NAME[first_bytes]
    named[keywords], named[inferred_type] = False, True
    shape = np.where(named, _ANY_NAME, wording)
    wording[padding] = shape[padding] = 0
    return wording[stream], shape[stream]


def mix(values: Hashes) -> Hashes:
    """Spread every bit of each value over all 64."""
    values = (values ^ values >> np.uint64(32)) * _MULTIPLIER
    values = (values ^ values >> np.uint64(29)) * _MULTIPLIER
    return values ^ values >> np.uint64(32)


class Fingerprinter:
    """Takes functions one by one, so that their trees need not be kept."""

    def __init__(self) -> None:
        self._tokens = _PADDING.copy()
        self._functions: list[int] = []  # length, signature and substance of each
        self._variables: list[int] = []  # the function's start, occurrences and declaration of each
        self._positions: list[int] = []

    def add(self, function: Function) -> None:
        stream, tokens = self._tokens, function.tokens
        if function.variables:
            tokens, positions = folded(function)
            start = len(stream)
            for variable, places in zip(function.variables, positions, strict=True):
                self._variables += start, len(places), crc32(variable.kind + variable.type)
                self._positions += places
        stream += tokens
        stream += _PADDING
        self._functions += len(tokens), crc32(function.name, function.arity), boilerplate.substance(function)

    def fill(self, functions: NDArray[np.void], variables: NDArray[np.void]) -> None:
        """Write the fingerprints of the added functions and variables into these rows."""
        wording, shape = _hashes(self._tokens)
        if len(functions):
            self._fill_functions(functions, wording, shape)
        if len(variables):
            self._fill_variables(variables, wording, shape)

    def _fill_functions(self, rows: NDArray[np.void], wording: Hashes, shape: Hashes) -> None:
        lengths, signatures, substance = np.array(self._functions, np.int64).reshape(-1, 3).T
        rows["length"], rows["signature"], rows["substance"] = lengths, signatures, np.minimum(substance, 0xFFFF)
        tokens = np.flatnonzero(wording)
        owners, places = spread(np.zeros_like(lengths), lengths)
        digests = np.zeros(len(rows), np.uint64)
        np.add.at(digests, owners, mix(wording[tokens] | places.astype(np.uint64) << np.uint64(32)))
        rows["digest"] = digests
        rows["wording"] = _sketches(_runs(wording, _WORDING_RUN)[tokens], owners, len(rows))
        rows["shape"] = _sketches(_runs(shape, _SHAPE_RUN)[tokens], owners, len(rows))

    def _fill_variables(self, rows: NDArray[np.void], wording: Hashes, shape: Hashes) -> None:
        starts, counts, declarations = np.array(self._variables, np.int64).reshape(-1, 3).T
        owners = np.repeat(np.arange(len(rows)), counts)
        positions = np.array(self._positions, np.int64)
        at = positions + starts[owners]
        bits = np.zeros(len(at), np.uint64)
        for half, stream in enumerate((wording, shape)):
            neighbours = (stream[at - 1] * _MULTIPLIER + stream[at + 1]) * _MULTIPLIER + stream[at + 2]
            bit_of_32 = mix(neighbours * _MULTIPLIER) >> np.uint64(59)
            bits |= np.uint64(1 << 32 * half) << bit_of_32
        used = counts > 0
        firsts = (np.cumsum(counts) - counts)[used]
        rows["surroundings"][used] = np.bitwise_or.reduceat(bits, firsts)
        rows["place"][used] = positions[firsts]
        rows["declaration"] = declarations


def _runs(stream: Hashes, length: int) -> Hashes:
    """For each token, a hash of the `length` tokens that start with it."""
    end = len(stream) - length + 1
    hashes = stream[:end] * _MULTIPLIER
    for offset in range(1, length):
        hashes += stream[offset : end + offset]
        hashes *= _MULTIPLIER
    return hashes


def _sketches(runs: Hashes, owners: NDArray[np.int64], functions: int) -> NDArray[np.uint16]:
    """One-permutation MinHash: each run falls into a bin, which keeps 16 bits of its largest."""
    runs = mix(runs)
    largest = np.zeros(functions * BINS, np.uint64)
    np.maximum.at(largest, owners * BINS + (runs & np.uint64(BINS - 1)).astype(np.int64), runs)
    return (largest >> np.uint64(16)).astype(np.uint16).reshape(functions, BINS)
