"""The walk over archives yields every file, or says what it could not read, within its limits."""

import gzip
import random
import struct
import tarfile
import zipfile
import zlib

import pytest

from jobs.sources import archives
from jobs.sources.archives import Unpacker
from tests.jobs.sources.packing import COMPRESSORS, nested, tarred, zipped
from tests.jobs.sources.repos import Repo

GOOD = {"Good.java": b"class Good {}"}


def walked(content, name="x"):
    unpacker = Unpacker(name, content)
    return dict(unpacker.files()), unpacker.unread


def test_every_file_of_nested_archives_is_found_under_its_path():
    for seed in range(100):
        content, files = nested(random.Random(seed), depth=3)
        assert walked(content, "") == (files, {})


def test_a_damaged_archive_is_never_a_crash_and_loses_no_file_in_silence():
    rng = random.Random(1)
    for _ in range(200):
        whole, files = nested(rng, depth=2)
        for _ in range(8):
            content = bytearray(whole[: rng.randrange(600, 600 + 4 * len(whole))])
            for _ in range(rng.randrange(3)):
                start = rng.randrange(len(content))
                content[start : start + 4] = rng.choice([rng.randbytes(4), b"\xff" * 4])
            found, unread = walked(bytes(content), "")
            # A file whose magic number is lost is no archive, and is yielded as it is.
            lost = len(files) > len(found) and found.keys() <= files.keys()
            assert unread or not lost or len(content) < len(whole)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_a_compressed_file_is_named_without_its_suffix(suffix):
    assert walked(COMPRESSORS[suffix](b"text"), f"a/A.java.{suffix}") == ({f"a/A.java.{suffix}!/A.java": b"text"}, {})


def test_a_jar_behind_a_script_and_a_tar_behind_a_tar_are_read():
    assert walked(b"#!/bin/sh\n" + zipped(GOOD))[0] == {"x": b"#!/bin/sh\n", "x!/Good.java": GOOD["Good.java"]}
    assert set(walked(tarred({"a": b"1"}) + tarred(GOOD))[0]) == {"x!/a", "x!/Good.java"}
    mention = b'String start = "PK\3\4", end = "PK\5\6"; // and some more words after them'
    assert walked(mention) == ({"x": mention}, {})


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_a_bundle_gives_every_version_whole_or_is_named(tmp_path, algorithm):
    rng, repo = random.Random(1), Repo(tmp_path / "r", None, f"--object-format={algorithm}")
    versions = [rng.randbytes(100_000).hex().encode()]
    for _ in range(6):
        start = rng.randrange(len(versions[-1]))
        versions.append(versions[-1][:start] + rng.randbytes(150).hex().encode() + versions[-1][start + 200 :])
        repo.commit({"a.txt": versions[-1]})
    repo.git("bundle", "create", tmp_path / "whole", "main")
    repo.git("bundle", "create", tmp_path / "latest", "main~1..main")
    bundle = (tmp_path / "whole").read_bytes()
    found, unread = walked(bundle)
    assert len(bundle) < len(versions[0])
    assert (set(versions[1:]) - set(found.values()), unread) == (set(), {})
    assert walked((tmp_path / "latest").read_bytes())[1] == {"x": archives.NO_BASE}


def pack_with(delta):
    """A pack of the blob `abcd` and a change to it."""
    base = b"\x34" + zlib.compress(b"abcd")
    return b"PACK\0\0\0\2\0\0\0\2" + base + bytes([0x60, len(base)]) + zlib.compress(delta)


def test_a_delta_is_applied_or_named_and_cannot_explode(monkeypatch):
    assert walked(pack_with(b"\4\3\x91\1\2\1z")) == ({"x!/object-0": b"abcd", "x!/object-1": b"bcz"}, {})
    rng = random.Random(1)
    for _ in range(2000):
        size = rng.randrange(5)
        found, unread = walked(pack_with(bytes([4, size, *rng.choices(b"\0\1\2\x80\x90\x91\xff", k=rng.randrange(6))])))
        assert unread == {"x!/object-1": archives.DAMAGED} or len(found["x!/object-1"]) == size
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED_BYTES", 100_000)
    assert "limit" in walked(pack_with(b"\4\0" + b"\x90\1" * 5000))[1]["x"]


def patched(content, offset, value):
    """A zip with some bytes changed in the entry that lists its first member."""
    start = content.index(b"PK\1\2") + offset
    return content[:start] + value + content[start + len(value) :]


def overlapping(count):
    content = zipped({"a": bytes(1 << 20)})
    start, end = content.index(b"PK\1\2"), content.index(b"PK\5\6")
    listed = content[start:end] * count
    return content[:start] + listed + struct.pack("<4s4xHHII2x", b"PK\5\6", count, count, len(listed), start)


def sparse(form):
    member = tarfile.TarInfo("holes")
    if form == tarfile.GNU_FORMAT:
        member.type = tarfile.GNUTYPE_SPARSE
    else:
        member.pax_headers = {"GNU.sparse.size": str(1 << 50), "GNU.sparse.map": "0,0"}
    return member.tobuf(form) + bytes(1024)


def lying_tar(size):
    member = tarfile.TarInfo("a")
    member.size = size
    return member.tobuf(tarfile.GNU_FORMAT) + b"short".ljust(1024)


def deep(levels):
    return zipped({"z": deep(levels - 1)}) if levels else b"text"


@pytest.mark.parametrize(
    ("content", "path", "reason"),
    [
        (b"7z\xbc\xaf\x27\x1c", "", "cannot open"),
        (b"Rar!\x1a\7\0", "", "cannot open"),
        (zipped({"a": b"1"}, zipfile.ZIP_BZIP2), "!/a", "cannot open"),
        (patched(zipped({"a": b"1"}), 8, b"\1"), "!/a", "encrypted"),
        (patched(zipped({"a": bytes(1000)}), 24, b"\1\0"), "!/a", "damaged"),
        (zipped(GOOD)[:-30], "", "damaged"),
        (tarred({"a": b"1", "b": b"2"})[:1024] + b"x" * 1024, "", "damaged"),
        (lying_tar(-512), "", "damaged"),
        (overlapping(1000), "", "overlap"),
        (sparse(tarfile.GNU_FORMAT), "", "sparse"),
        (sparse(tarfile.PAX_FORMAT), "", "sparse"),
        (deep(8), "!/z" * 7, "limit of 8 archives"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_part_that_cannot_be_read_is_named_and_the_rest_is_read(content, path, reason):
    found, unread = walked(zipped({"bad": content, **GOOD}))
    assert found["x!/Good.java"] == GOOD["Good.java"]
    assert {name: reason in why for name, why in unread.items()} == {f"x!/bad{path}": True}


@pytest.mark.parametrize(
    ("limit", "value", "content", "path"),
    [
        ("MAX_BLOB_BYTES", 5000, zipped({"a": bytes(5001)}), "x!/a"),
        ("MAX_HELD_BYTES", 5000, zipped({"a": bytes(4950)}), "x!/a"),
        ("MAX_TOTAL_BYTES", 5000, zipped(dict.fromkeys("abc", bytes(2000))), "x"),
        ("ALWAYS_ALLOWED_BYTES", 5000, gzip.compress(bytes(100_000)), "x"),
        ("MAX_MEMBERS", 2, zipped(dict.fromkeys("abc", b"")), "x"),
        ("MAX_MEMBERS", 2, tarred(dict.fromkeys("abc", b"")), "x"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_is_kept(monkeypatch, limit, value, content, path):
    assert not walked(content)[1]
    monkeypatch.setattr(archives, limit, value)
    assert {name: "limit" in why for name, why in walked(content)[1].items()} == {path: True}


def test_a_false_size_in_a_tar_is_not_trusted():
    assert walked(lying_tar(1 << 60))[1]["x"] == archives.DAMAGED
