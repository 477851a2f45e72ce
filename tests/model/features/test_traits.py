from zlib import crc32

from model.features.traits import screen_hashes, source_traits
from model.reading.analysis import analyse


def test_traits_are_pinned():
    # Registered releases last for years. If this fails, they no longer match: never just update the values.
    code = b'class A { int pay(int sum) { bank.pay(sum, MAX_FEE, "no\\tfunds: left", ": "); return list.size(); } }'
    [function] = analyse(code).functions
    kinds = {b"A": 0, b"bank": 1, b"list": 1, b"nofundsleft": 2, b"MAX_FEE": 3}
    assert source_traits(b"A", function) == {crc32(text) & ~3 | kind for text, kind in kinds.items()}
    expected = {crc32(b"payInterest"), *(crc32(b"A", start) for start in range(1, 9))}
    assert set(screen_hashes([b"A"], [b"pay", b"payInterest"])) == expected
