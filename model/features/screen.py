"""The screen: tells, with no parser, which blobs resemble a registered file enough to be worth parsing.

It hashes each run of four words that marking leaves alone (capitalised, or before a parenthesis), and each long
string literal. All that lies between words is ignored, so layout, comment signs and diff prefixes do not matter.
Registered releases depend on `text_hashes`, which must never change. What is registered, and how many hashes a blob
needs, may be tuned.
"""

import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from model.arrays import Flags, Indices, pair_keys, runs, split_keys, spread
from model.errors import ScannerError
from model.features.boilerplate import COMMON

Hashes = NDArray[np.uint32]
_Wide = NDArray[np.uint64]

RUN_WORDS = 4
SHORTEST_LITERAL = 12  # bytes
# Tuned on training repositories, for few unrelated bytes passed and few marked files missed.
NEEDED = 8  # hashes of one registered file that a text must hold,
BYTES_PER_MORE = 5000  # and one more for this much of its length, since a long text meets more of them by chance,
MOST_NEEDED = 32  # up to this
SHORT_NEEDED = 3  # a text with few hashes, such as one pasted method, needs only this many,
SHORT_HASHES_PER_MORE = 20  # and one more for this many that it has; tuned on the validation repositories
FEWEST_NEEDED = 3  # half of a small registered file's hashes are enough, if they are this many
FEWEST_RARE_WORDS = 2  # in a registered run
MOST_SHARING = 3  # a hash that more files of a release have is an idiom, and is not registered

_GROUP_BYTES = 1 << 20  # hashed together, so that the arrays stay in the processor's cache; tuned on training histories
_CHUNK_BYTES = 1 << 19  # a larger blob is cut into pieces,
_OVERLAP_BYTES = 1 << 10  # which overlap so that few runs are cut
_SPARE_FILTER_BITS, _MOST_FILTER_BITS = 8, 24  # so one unknown hash in 256 gets through, while the filter is small
_FIRST_LINE = b"scanner screen 1\n"
_PADDING = b"\n" * 8

_LOWER_CASE_BIT = 0x20
_FIRST_BYTES = np.array([(1 << 8 * count) - 1 for count in range(9)], np.uint64)  # masks of a little-endian number
_KEYWORDS = b"if for while switch catch try return throw case assert yield else do synchronized".split()
_ALSO_COMMON = b"Override Test Before After Deprecated SuppressWarnings Nullable T E K V Collection run".split()
_ODD = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9], np.uint64)  # multipliers that mix

_COMMENT_OR_LITERAL = re.compile(
    rb'//[^\n]*|/\*.*?(?:\*/|\Z)|(""".*?(?:"""|\Z)|"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|\'(?:[^\'\\\n]|\\.){1,6}\')', re.DOTALL
)
_BODY_START = re.compile(rb"^[^\n*/{]*\{", re.MULTILINE)  # below any licence
_IMPORT = re.compile(rb"^[ \t]*(?:import|package)\s[^;\n]*;", re.MULTILINE)


def text_hashes(texts: Sequence[bytes]) -> tuple[Indices, Hashes]:
    """Which text each hash is of, and the hashes of the texts' runs and literals."""
    kinds = [(kind.hashes, *spread(kind.firsts, kind.counts)) for kind in _hashes_by_kind(texts)]
    return np.concatenate([owners for _, owners, _ in kinds]), np.concatenate([some[rows] for some, _, rows in kinds])


class _JoinedHashes(NamedTuple):
    """Hashes of texts that were joined. Those that reach from one text into another belong to none."""

    hashes: Hashes
    firsts: Indices  # where each text's own start,
    counts: Indices  # and how many they are


def _hashes_by_kind(texts: Sequence[bytes]) -> Iterator[_JoinedHashes]:
    joined = _padded(texts)
    bounds = np.cumsum([0, *(len(text) + len(_PADDING) for text in texts)])
    starts, ends, words = _words(joined)
    for firsts, lasts, kinds in (starts, ends[RUN_WORDS - 1 :], [_run_hashes(words)]), _literals(joined):
        own = firsts.searchsorted(bounds[:-1], "right")
        counts = np.maximum(lasts.searchsorted(bounds[1:], "right") - own, 0)
        yield from (_JoinedHashes(hashes, own, counts) for hashes in kinds)


def _padded(texts: Sequence[bytes]) -> bytes:
    return _PADDING.join([b"", *texts, b""])


def _words(text: bytes) -> tuple[Indices, Indices, _Wide]:
    """Where each word that marking leaves alone starts and ends, and its hash."""
    data = np.frombuffer(text, np.uint8)
    in_word = _between(data | np.uint8(_LOWER_CASE_BIT), "a", "z") | _between(data, "0", "9")
    in_word |= (data == ord("_")) | (data == ord("$"))
    edges = np.flatnonzero(in_word[1:] != in_word[:-1])  # the byte before each word, and its last byte
    following = data[1:].take(edges)  # each word's first byte, and the byte after the word
    signs = _between(following, "A", "Z") | (following == ord("("))  # true at an edge of each word that is kept
    signs |= (following == ord(" ")) & (data[2:].take(edges) == ord("("))
    kept = np.flatnonzero(signs.view(np.uint16) != 0)  # both of its edges at once
    kept *= 2
    starts, ends = edges.take(kept) + 1, edges[1:].take(kept) + 1
    heads, words = _span_hashes(text, starts, ends)
    kept = np.flatnonzero(_keyword_table().take(_slots(heads)) != heads)
    return starts.take(kept), ends.take(kept), words.take(kept)


def _between(data: NDArray[np.uint8], first: str, last: str) -> Flags:
    return data - np.uint8(ord(first)) <= ord(last) - ord(first)


@cache
def _keyword_table() -> _Wide:
    """Each keyword's first eight bytes, in its slot. No two share a slot."""
    heads = np.array([int.from_bytes(word[:8], "little") for word in _KEYWORDS], np.uint64)
    table = np.zeros(256, np.uint64)
    table[_slots(heads)] = heads
    return table


def _slots(heads: _Wide) -> Indices:
    slots: Indices = ((heads * _ODD[0]) >> np.uint64(56)).view(np.int64)
    return slots


def _run_hashes(words: _Wide) -> Hashes:
    count = max(len(words) - RUN_WORDS + 1, 0)
    hashes = words[:count].copy()
    for position in range(1, RUN_WORDS):
        hashes *= _ODD[2]
        hashes += words[position : position + count]
    return _narrowed(hashes)


def _literals(text: bytes) -> tuple[Indices, Indices, list[Hashes]]:
    """Where each long stretch between two quotes starts and ends, and two hashes of it, so that it counts twice."""
    quotes = np.flatnonzero(np.frombuffer(text, np.uint8) == ord('"'))
    long = np.flatnonzero(np.diff(quotes) > SHORTEST_LITERAL)
    starts, ends = quotes.take(long) + 1, quotes[1:].take(long)
    middles = (starts + ends) >> 1
    hashes = _mixed(_span_hashes(text, starts, middles)[1]) + _span_hashes(text, middles, ends)[1]
    return starts, ends, [_narrowed(hashes), _narrowed(~hashes)]


def _among(values: _Wide, ascending: _Wide) -> Flags:
    found: Flags = ascending.take(np.searchsorted(ascending, values), mode="clip") == values
    return found


def _narrowed(hashes: _Wide) -> Hashes:
    return (_mixed(hashes) >> np.uint64(32)).astype(np.uint32)


def _span_hashes(text: bytes, starts: Indices, ends: Indices) -> tuple[_Wide, _Wide]:
    """Each span's first eight bytes as a number, and a hash of those, its last eight and its length."""
    eights = np.ndarray(len(text) - 7, "<u8", text, strides=1)  # the eight bytes at each offset
    lengths = ends - starts
    masks = _FIRST_BYTES.take(lengths, mode="clip")
    heads, tails = eights[starts] & masks, eights[np.maximum(ends - 8, starts)] & masks
    return heads, _mixed(_mixed(heads) + tails + lengths.view(np.uint64))


def _mixed(values: _Wide) -> _Wide:
    mixed: _Wide = values * _ODD[0]
    mixed ^= mixed >> np.uint64(32)
    mixed *= _ODD[1]
    return mixed


def _as_ascii(content: bytes) -> bytes:
    """The content, less its NULs if it starts like UTF-16."""
    return content.replace(b"\0", b"") if 0 in content[:4] else content


def source_hashes(source: bytes) -> Hashes:
    """The hashes to register for a Java file. Comments, imports and everyone's idioms are left out."""
    source = _as_ascii(source).replace(b"\r", b"\n")
    literals = []

    def blanked(found: re.Match[bytes]) -> bytes:
        if found[1] and len(found[1]) < SHORTEST_LITERAL + 2:
            return found[1]
        literals.append(found[1] or b"")
        return b" "  # a long literal may quote a licence, whose words stand in countless files

    code = _IMPORT.sub(b"", _COMMENT_OR_LITERAL.sub(blanked, source))
    # Joined with nothing between them, so that no stretch between two literals is long enough to be hashed.
    hashes = np.union1d(_telling_runs(code), np.concatenate(_literals(_padded([b"".join(literals)]))[2]))
    # Where comments cut most of the runs, the file as it is delivered needs the runs that they make.
    intact = np.isin(hashes, text_hashes([source])[1]).sum()
    if intact < min(len(hashes) / 2, MOST_NEEDED) and (body := _BODY_START.search(source)):
        return np.union1d(hashes, _telling_runs(source[body.start() :]))
    return hashes


def _telling_runs(text: bytes) -> Hashes:
    words = _words(_padded([text]))[2]
    rare_before = np.concatenate([[0], np.cumsum(~_among(words, _common_words()))])
    telling: Flags = rare_before[RUN_WORDS:] - rare_before[:-RUN_WORDS] >= FEWEST_RARE_WORDS
    return _run_hashes(words)[telling]


@cache
def _common_words() -> _Wide:
    return np.unique(_words(_padded([b"(".join([*COMMON, *_ALSO_COMMON, b""])]))[2])


def register_screen(files: Iterable[Hashes], classes: Iterable[Hashes] = ()) -> bytes:
    """What a release registers for the screen: a first line, a checksum, and the distinct hashes of each file.

    `classes` holds, for each file, the hashes by which its class files are known.
    """
    distinct = _without_repeats(files)
    everything = np.sort(np.concatenate([np.empty(0, np.uint32), *distinct]))
    kept = _without_repeats(classes)
    for hashes in distinct:
        rare = hashes[runs(everything, hashes)[1] <= MOST_SHARING]
        # A file that is mostly like others, such as one of several variants, has nothing else to be known by.
        kept.append(hashes if len(rare) < NEEDED and len(hashes) >= 2 * NEEDED else rare)
    body = np.concatenate([[len(kept)], list(map(len, kept)), *kept]).astype("<u4").tobytes()
    return _FIRST_LINE + zlib.crc32(body).to_bytes(4) + body


def _without_repeats(files: Iterable[Hashes]) -> list[Hashes]:
    return [np.frombuffer(data, "<u4") for data in sorted({np.unique(file).astype("<u4").tobytes() for file in files})]


def is_intact(data: bytes) -> bool:
    body = memoryview(data)[len(_FIRST_LINE) + 4 :]
    return data.startswith(_FIRST_LINE + zlib.crc32(body).to_bytes(4))


def _files_of(data: bytes) -> Iterator[bytes]:
    if not is_intact(data):
        raise ScannerError("a release's data for the screen is damaged or from a newer scanner")
    numbers = np.frombuffer(data, "<u4", offset=len(_FIRST_LINE) + 4)
    lengths, hashes = np.split(numbers[1:], [numbers[0]])
    return (file.tobytes() for file in np.split(hashes, np.cumsum(lengths, dtype=np.int64))[:-1])


class Screen:
    """The hashes of every registered file, ready to be looked up."""

    def __init__(self, releases: Iterable[bytes]) -> None:
        files = sorted({file for data in releases for file in _files_of(data)})  # releases share most of theirs
        lengths = np.array([len(file) // 4 for file in files], np.int64)
        hashes = np.frombuffer(b"".join(files), "<u4")
        owners = np.repeat(np.arange(len(files), dtype=np.uint64), lengths)
        pairs = np.sort(hashes.astype(np.uint64) << np.uint64(32) | owners)
        self._hashes, self._files = (pairs >> np.uint64(32)).astype(np.uint32), pairs.astype(np.uint32)
        self._halves = np.maximum((lengths + 1) // 2, FEWEST_NEEDED)
        bits = min(len(hashes).bit_length() + _SPARE_FILTER_BITS, _MOST_FILTER_BITS)
        self._shift = 32 - bits
        self._filter = np.zeros(1 << bits, np.bool_)  # far cheaper to ask than the sorted hashes
        self._filter[hashes >> self._shift] = True

    def passes(self, texts: Sequence[bytes]) -> Flags:
        """Whether each text holds enough hashes of one registered file."""
        if not len(self._hashes):
            return np.zeros(len(texts), np.bool_)
        known = [np.empty(0, np.int64)]
        counts = np.zeros(len(texts), np.int64)
        for numbers, pieces in _chunks(texts):
            for hashes, firsts, own in _hashes_by_kind(pieces):
                np.add.at(counts, numbers, own)
                rows = self._maybe_known(hashes)
                owners = firsts.searchsorted(rows, "right") - 1
                within = rows - firsts[owners] < own[owners]
                known.append(_distinct(pair_keys(numbers[owners], hashes[rows].astype(np.int64))[within])[0])
        lengths = np.array(list(map(len, texts)), np.int64)
        needed = np.minimum(SHORT_NEEDED + counts // SHORT_HASHES_PER_MORE, NEEDED + lengths // BYTES_PER_MORE)
        return self._enough(np.concatenate(known), np.minimum(needed, MOST_NEEDED))

    def passes_hashes(self, blobs: Sequence[Hashes]) -> Flags:
        """The same for blobs that are already hashed."""
        owners = np.repeat(np.arange(len(blobs)), np.array(list(map(len, blobs)), np.int64))
        hashes = np.concatenate([np.empty(0, np.uint32), *blobs])
        rows = self._maybe_known(hashes)
        return self._enough(pair_keys(owners[rows], hashes[rows].astype(np.int64)), np.full(len(blobs), NEEDED))

    def _maybe_known(self, hashes: Hashes) -> Indices:
        """The positions of the hashes that the filter lets through."""
        return np.flatnonzero(self._filter.take(hashes >> self._shift))

    def _enough(self, pairs: Indices, needed: Indices) -> Flags:
        owners, hashes = split_keys(_distinct(pairs)[0])
        hits, rows = spread(*runs(self._hashes, hashes.astype(np.uint32)))
        shared, counts = _distinct(pair_keys(owners[hits], self._files[rows].astype(np.int64)))
        blobs, files = split_keys(shared)
        passed = np.zeros(len(needed), np.bool_)
        passed[blobs[counts >= np.minimum(needed[blobs], self._halves[files])]] = True
        return passed


def _distinct(keys: Indices) -> tuple[Indices, Indices]:
    return np.unique(keys, return_counts=True)


def _chunks(texts: Sequence[bytes]) -> Iterator[tuple[Indices, list[bytes]]]:
    """Group small texts and cut large ones. Yield each chunk's pieces with the numbers of their texts."""
    numbers: list[int] = []
    pieces: list[bytes] = []
    size = 0
    for number, text in enumerate(map(_as_ascii, texts)):
        for start in range(0, len(text), _CHUNK_BYTES):
            numbers.append(number)
            pieces.append(text[start : start + _CHUNK_BYTES + _OVERLAP_BYTES])
            size += len(pieces[-1])
            if size >= _GROUP_BYTES:
                yield np.array(numbers), pieces
                numbers, pieces, size = [], [], 0
    if pieces:
        yield np.array(numbers), pieces
