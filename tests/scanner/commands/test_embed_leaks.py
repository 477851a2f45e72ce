"""No copy holds a key, another recipient's name, or the unmarked code in some other form."""

import bz2
import difflib
import gzip
import html
import io
import lzma
import os
import random
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from jobs.embed.source import survey
from jobs.sources import archives
from model.errors import ScannerError
from registry.marks.receipts import sha256
from tests.javac import compile_each
from tests.jobs.sources.packing import tarred
from tests.registry.records import deliver
from tests.scanner.commands.conftest import WORK

FORMAT1 = Path(__file__).parents[2] / "format1"
FOREIGN = b"package org.other; class Loans { int f(int[] a) { int total = a.length + 1; return total; } }"


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


def wrapped(content, rng):
    """Inside up to three archives of any kind."""
    wrappers = [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda inner: zipped({"a/readme": b"text", "a/b": inner}),
        lambda inner: b"#!/bin/sh\n" + zipped({"b": inner}),
        lambda inner: tarred({"readme": b"text", "b": inner}),
    ]
    for wrap in rng.choices(wrappers, k=rng.randrange(4)):
        content = wrap(content)
    return content


def plant(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)


def assert_left_out(src, unwanted, wanted=None):
    plant(src, unwanted | (wanted or {}))
    source = survey(src)
    assert {*unwanted, *(wanted or {})} & set(source.digests) == set(wanted or {})
    warnings = " ".join(source.warnings)
    assert [name for name in unwanted if Path(name).name not in warnings] == []
    assert [name for name in wanted or {} if name in warnings] == []


def git(folder, *arguments):
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", "-C", folder, *settings, *arguments], check=True, capture_output=True, env=environment)


@pytest.mark.parametrize("mode", [WORK, ("--bits", "01")])
def test_both_modes_leave_out_the_original_and_refuse_a_key(shell, src, mode):
    loans = (src / "Loans.java").read_bytes()
    plant(src, {"target/sdk-sources.jar": zipped({"Loans.java": loans}), "Loans.java.orig": loans})
    report = shell.json("embed", src, "--out", "out", *mode)
    assert report["warnings"] == [
        f"{name} is left out: it holds code of Loans.java with no mark"
        for name in ("Loans.java.orig", "target/sdk-sources.jar")
    ]
    assert {path.suffix for path in Path("out").rglob("*.*")} == {".java"}
    for delivery in report.get("deliveries", []):
        shell("verify", "out", "--receipt", delivery["receipt"])
    shutil.copy(FORMAT1 / "bundle.zip", src)
    assert "bundle.zip holds an evidence bundle" in shell.error("embed", src, "--out", "again", *mode)
    assert not Path("again").exists()


def test_keys_are_refused_in_any_form_and_any_archive(src, registry):
    deliver(registry, "Alder")
    with closing(sqlite3.connect(registry.location.path)) as database:
        dump = "\n".join(database.iterdump()).encode()
        [(key, commitment)] = database.execute("SELECT key, commitment FROM marks")
    bundle = zipfile.ZipFile(FORMAT1 / "bundle.zip")
    secrets = [
        (FORMAT1 / "bundle.zip").read_bytes(),
        bundle.read("finding.json"),
        registry.location.path.read_bytes(),
        Path(f"{registry.location.path}-wal").read_bytes(),
        dump,
        f"COPY public.marks (id, key, commitment) FROM stdin;\n1\t\\\\x{key.hex()}\t{commitment}\n".encode(),
    ]
    rng = random.Random(1)
    for secret in secrets:
        for content in [secret, *(wrapped(secret, rng) for _ in range(2))]:
            plant(src, {"docs/notes.dat": content})
            with pytest.raises(ScannerError, match=r"notes\.dat .* would hold its keys"):
                survey(src)


def test_records_that_name_recipients_are_left_out(shell, src):
    shutil.copy(FORMAT1 / "registry.db", "old.db")
    shell("report", "--db", "old.db", "--out", "page.html")
    bundle = zipfile.ZipFile(FORMAT1 / "bundle.zip")
    records = {
        "a/page.htm": Path("page.html").read_bytes(),
        "a/receipt.txt": (FORMAT1 / "receipt.json").read_bytes(),
        "b/key.hex": bundle.read("key.hex"),
        "b/summary": bundle.read("SUMMARY.txt"),
    }
    for command, form in [("findings", "json"), ("findings", "csv"), ("findings", "sarif"), ("deliveries", "csv")]:
        records[f"{command}.{form}"] = shell(command, "--db", "old.db", "--format", form).stdout_bytes
    sums = f"marks\n{'a' * 32} {sha256(b'')}\n".encode()
    assert_left_out(src, records, {"lib.md5": bundle.read("key.hex"), "sums.txt": sums})


def test_text_that_holds_the_original_is_left_out(src):
    loans = (src / "Loans.java").read_text()
    edited = loans.replace("long ", "double ")
    lines = loans.splitlines(keepends=True)
    changed = next(n for n, line in enumerate(lines) if line.lstrip().startswith("for ("))
    patch = difflib.unified_diff(lines, lines[:changed] + lines[changed + 1 :], "a/Loans.java", "b/Loans.java")
    listing = "".join(f"<span>{n}</span>{html.escape(line)}" for n, line in enumerate(lines))
    unwanted = {
        "Loans.java~": edited.encode(),
        "#Loans.java#": loans[: len(loans) * 2 // 3].encode(),
        ".Loans.java.swp": "\0".join(reversed(loans.splitlines())).encode(),
        "old/copy.txt": edited.replace("\n", "\r\n").encode("utf-16"),
        "fix.txt": "".join(patch).encode(),
        "site/page.html": f"<!DOCTYPE html><pre>{listing}</pre>".encode(),
    }
    wanted = {
        "README.md": "".join(lines[changed : changed + 4]).encode(),
        "csharp/Loans.cs": edited.encode(),
        "LICENSE": "".join(line for line in lines if "*" in line).encode(),
        "api/Loans.html": "".join(line for line in lines if "public" in line).encode(),
        "lib/other-sources.jar": zipped({"org/other/Loans.java": FOREIGN}),
    }
    assert_left_out(src, unwanted, wanted)


@pytest.mark.parametrize("seed", range(5))
def test_the_original_is_found_in_any_archive_and_other_files_are_delivered(src, seed):
    rng = random.Random(seed)
    unwanted = {f"own-{path.stem}.bin": wrapped(path.read_bytes(), rng) for path in sorted(src.glob("[JLR]*.java"))}
    wanted = {f"fixture-{n}": wrapped(rng.choice([FOREIGN, rng.randbytes(300), b""]), rng) for n in range(8)}
    assert_left_out(src, unwanted, wanted)


def test_classes_compiled_from_the_source_are_left_out(src, tmp_path):
    (src / "Top.java").write_text("class Top { class Inner {} } class Second {}")
    java = {path.name: path.read_bytes() for path in src.iterdir()}
    helper = b"package com.example.ledger; public class Own {}"
    user = b"package org.other; class Loans { Object used = new com.example.ledger.Own(); long wide = 1L << 40; }"
    own, foreign = compile_each(tmp_path, [(java, []), ({"Loans.java": user, "Own.java": helper}, [])])
    unwanted = {f"classes/{name}": content for name, content in own.items()}
    unwanted |= {"app.war": zipped({"lib/sdk.jar": zipped(own)}), "renamed": own["com/example/ledger/Loans.class"]}
    assert_left_out(src, unwanted, {"gradle/gradle-wrapper.jar": zipped(foreign)})


def test_git_data_that_holds_the_original_is_left_out(src):
    history, other = shutil.copytree(src, Path("history")), Path("other")
    plant(other, {"Loans.java": FOREIGN})
    for repository in (history, other):
        git(repository, "init")
        for _ in range(3):
            with (repository / "Loans.java").open("a") as file:
                file.write("// edited\n")
            git(repository, "add", ".")
            git(repository, "commit", "-m", "Edit")
        git(repository, "bundle", "create", f"../src/{repository}.bundle", "--all")
        git(".", "clone", "--bare", "--no-local", repository, f"src/{repository}.git")
    shutil.copytree(history / ".git", src / "loose")
    source = survey(src)
    kept = {entry.name.partition("/")[0] for entry in source.items if not entry.is_java}
    assert kept == {"other.bundle", "other.git"}
    assert source.warnings[0].startswith("history.bundle is left out")
    assert len(source.warnings) == 3


def test_an_archive_that_cannot_be_checked_is_named(src, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BLOB_BYTES", 50_000)
    nested = b"text"
    for _ in range(archives.MAX_DEPTH + 1):
        nested = gzip.compress(nested)
    odd = {
        "a.7z": b"7z\xbc\xaf\x27\x1c",
        "cut.zip": zipped({"a": FOREIGN})[:60],
        "deep.gz": nested,
        "large.gz": gzip.compress(bytes(100_000)),
    }
    plant(src, odd)
    source = survey(src)
    assert set(odd) <= set(source.digests)
    assert [warning.partition(" is copied, but could not be checked")[0] for warning in source.warnings] == list(odd)


def test_a_damaged_archive_is_never_a_crash(src):
    rng = random.Random(2)
    for number in range(300):
        content = bytearray(wrapped(FOREIGN, rng))
        for _ in range(3):
            content[rng.randrange(min(len(content), 600))] = rng.randrange(256)
        plant(src, {f"fixtures/{number}": bytes(content)})
    assert sum(name.startswith("fixtures/") for name in survey(src).digests) == 300


def test_excluded_code_may_lie_in_other_files(src):
    plant(src, {"vendor.jar": zipped({"Loans.java": (src / "Loans.java").read_bytes()})})
    assert "vendor.jar" not in survey(src).digests
    assert "vendor.jar" in survey(src, ["Loans.java"]).digests


def test_data_for_tests_is_delivered(src):
    query = "".join(f"#{{a{n}}}, #{{column{n},jdbcType=INTEGER}} " for n in range(10))
    plant(src, {"Mapper.java": f'interface Mapper {{ @Select("{query}") int f(); }}'.encode()})
    fixture = {
        "src/test/resources/Loans.java": FOREIGN,
        "src/test/resources/loans.zip": zipped({"Loans.java": FOREIGN}),
    }
    assert_left_out(src, {}, fixture | {"Mapper.xml": f"<select>{query}</select>".encode()})


def test_no_link_leads_out_of_a_copy(src):
    shutil.copy(src / "Loans.java", src / "Loans.java.orig")
    links = {"up": "..", "whole": src.absolute().parent, "backup": "Loans.java.orig", "round": "up/src/Loans.java"}
    for name, target in links.items():
        (src / name).symlink_to(target)
    source = survey(src)
    assert source.links == {"round": "Loans.java"}
    assert [warning.split()[0] for warning in source.warnings] == ["Loans.java.orig", "backup", "up", "whole"]


def test_java_is_marked_whatever_the_case_of_its_suffix(shell, src):
    (src / "Loans.java").rename(src / "Loans.JAVA")
    (src / "._Loans.java").write_bytes(b"\0\5\x16\7" + bytes(100))
    report = shell.json("embed", src, "--out", "out", *WORK, "--key-only")
    assert Path("out/Loans.JAVA").read_bytes() != (src / "Loans.JAVA").read_bytes()
    assert [file["path"] for file in report["left_alone"]] == ["Payment.java"]


def test_a_list_of_recipients_inside_the_source_is_refused(shell, src):
    (src / "customers.csv").write_text("name\nAlder Bank\nBirch Retail\n")
    error = shell.error("embed", src, "--out", "out", *WORK, "--recipients", src / "customers.csv")
    assert "would be delivered: point --recipients elsewhere" in error
    assert not Path("out").exists()


def test_a_jar_of_excluded_code_is_delivered(shell, src):
    (src / "vendor").mkdir()
    (src / "Loans.java").rename(src / "vendor/Loans.java")
    (src / "vendor-sources.jar").write_bytes(zipped({"Loans.java": (src / "vendor/Loans.java").read_bytes()}))
    shell("embed", src, "--out", "out", *WORK, "--exclude", "vendor")
    assert Path("out/vendor-sources.jar").exists()
