"""How a key chooses among the options of a site.

A site has up to four options, one for each symbol, and each option has a weight. AES-128 of the site's anchor is read
as four little-endian 32-bit words, which stand for numbers u between 0 and 1. The option with the largest
u^(1/weight) wins, and the lower symbol if two are equal. So each wins in proportion to its weight, and with equal
weights the largest word wins.
"""

from functools import lru_cache
from zlib import crc32

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, CipherContext, algorithms, modes
from numpy.typing import NDArray

from model.arrays import Flags, Floats
from model.features import words
from model.features.formats import SYMBOLS

EVERY_SYMBOL = (1 << SYMBOLS) - 1
"""The mask of a full palette."""
TOTAL_WEIGHT = 240
"""Of a site's options in format 2. Two, three or four can share it equally."""
ANY_NAME = 0
"""In place of a name's hash, where format 1 registered none."""

SiteWeights = NDArray[np.uint8]
"""[sites, symbols]: 0 where a symbol has no option."""

_SYMBOL_BITS = np.uint8(1) << np.arange(SYMBOLS, dtype=np.uint8)


def cipher(key: bytes) -> CipherContext:
    """The key as a pseudorandom function of anchors. ECB is what applies it to each of a batch apart."""
    return Cipher(algorithms.AES128(key), modes.ECB()).encryptor()


def choose(key: bytes, anchors: NDArray[np.void], weights: SiteWeights) -> NDArray[np.uint8]:
    """The symbol of the option that the key picks at each site."""
    drawn = np.frombuffer(cipher(key).update(anchors.tobytes()), "<u4").reshape(-1, SYMBOLS)
    return np.asarray(np.where(weights, ranks(drawn, weights), -np.inf).argmax(1), np.uint8)


def ranks(drawn: NDArray[np.uint32], weights: SiteWeights) -> Floats:
    """The logarithm of u^(1/weight), from [..., sites, symbols] of AES words."""
    return np.asarray(np.log((drawn + 0.5) * 2.0**-32) / np.maximum(weights, 1))


def even_weights(masks: NDArray[np.uint8]) -> SiteWeights:
    """A weight of 1 for each symbol in a palette. Bit k of a mask is set when the palette holds symbol k."""
    return np.asarray(masks[:, None] & _SYMBOL_BITS > 0, np.uint8)


def masks_of(weights: SiteWeights) -> NDArray[np.uint8]:
    return np.asarray((weights > 0) @ _SYMBOL_BITS, np.uint8)


def has_choice(weights: SiteWeights) -> Flags:
    """Which sites have two options or more. Only they tell one recipient from another."""
    return np.asarray(np.bitwise_count(masks_of(weights)) > 1)


def identities(anchors: NDArray[np.void]) -> NDArray[np.uint64]:
    """Half of each anchor, as a number. Two anchors that share it would count as one, which only loses a trial."""
    return np.frombuffer(anchors.tobytes(), "<u8")[::2]


@lru_cache(maxsize=1 << 12)
def name_hash(name: bytes) -> int:
    """16 bits that are never `ANY_NAME`, and are equal for `userName`, `user_name` and `_UserName`."""
    return crc32(" ".join(words.split(name.decode("latin-1"))).encode()) % 0xFFFF + 1
