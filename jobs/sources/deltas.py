"""git's deltas, as `gitformat-pack` describes them. A damaged one raises `ValueError`."""

import re
from collections.abc import Iterator

_SIZES = re.compile(rb"([\x80-\xff]{0,9}[\0-\x7f])([\x80-\xff]{0,9}[\0-\x7f])")  # of the base and of the result
_COPY = 0x80
_LONGEST_COPY = 0x10000


def distance_of(encoded: bytes) -> int:
    """How many bytes before a delta its base starts in the pack."""
    distance = -1
    for byte in encoded:
        distance = (distance + 1) << 7 | byte & 0x7F
    return distance


def pieces_of(base: bytes, delta: bytes) -> Iterator[bytes]:
    """Yield the object that a delta makes of its base, in pieces that are never empty."""
    sizes = _SIZES.match(delta)
    if not sizes or _size_of(sizes[1]) != len(base):
        raise ValueError
    at, left = sizes.end(), _size_of(sizes[2])
    while at < len(delta):
        instruction = delta[at]
        at += 1
        if instruction & _COPY:  # its other bits say which bytes follow: of four for a start, and three for a length
            present = [place for place in range(7) if instruction >> place & 1]
            number = sum(byte << 8 * place for place, byte in zip(present, delta[at : at + len(present)], strict=True))
            at += len(present)
            start, length = number & 0xFFFFFFFF, number >> 32 or _LONGEST_COPY
            piece = base[start : start + length]
        else:  # it is the length of the new bytes that follow
            piece, length = delta[at : at + instruction], instruction
            at += length
        if not piece or len(piece) < length:
            raise ValueError
        left -= length
        yield piece
    if left:
        raise ValueError


def _size_of(encoded: bytes) -> int:
    return sum((byte & 0x7F) << 7 * place for place, byte in enumerate(encoded))
