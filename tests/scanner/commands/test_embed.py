import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from jobs.embed import deliver
from jobs.embed.destination import claim
from model.errors import ScannerError
from model.marking.embedder import Embedder
from model.reading.extractor import Extractor
from registry.db.database import open_registry
from registry.marks.catalogue import load_catalogue
from registry.marks.deliveries import disclose
from registry.marks.receipts import Receipt, commit_to
from registry.match.matcher import Matcher
from registry.match.types import ScannedFile
from tests.javac import compile_each
from tests.scanner.commands.conftest import WORK

SMALL = "class Small { int f(String s) { int count = s.length(); int index = s.indexOf(1); return count + index; } }"


def files(root):
    return {str(p.relative_to(root)): p.read_bytes() for p in sorted(Path(root).rglob("*")) if p.is_file()}


def catalogue():
    with open_registry(os.environ["SCANNER_DB"]) as registry:
        [known] = load_catalogue(registry).extractors
    return known


def proven(tree):
    known, texts = catalogue(), {name: text for name, text in files(tree).items() if name.endswith(".java")}
    readings = Extractor(known.weights).read(texts.values(), known.parameters)
    matches = Matcher(known.marks, known.releases).match(list(map(ScannedFile, texts, readings)))
    return [match.mark for match in matches if match.mark]


@pytest.mark.parametrize("options", [(), ("--key-only",), ("--parameters",)])
def test_each_copy_proves_its_own_recipient_and_receipt(shell, embed, src, options):
    before = files(src)
    Path("list.csv").write_text("name\nAlder\nNordisk A/S\n")
    report = embed(src, "out", "--recipients", "list.csv", "--receipts", "receipts", *options)
    assert sorted(path.name for path in Path("out").iterdir()) == ["Alder", "Nordisk A_S"]
    assert (report["attributable"], report["warnings"], files(src), proven(src)) == (True, [], before, [])
    known = catalogue()
    assert len(known.releases) == ("--key-only" not in options)
    for mark, delivery in zip(known.marks, report["deliveries"], strict=True):
        assert proven(delivery["tree"]) == [mark.id]
        receipt = Receipt.from_json(Path(delivery["receipt"]).read_bytes())
        assert (receipt.key_commitment, receipt.extractor_sha256) == (commit_to(mark.key), known.weights.digest)
        assert (receipt.data_commitment is None) == ("--key-only" in options)
        shell("verify", delivery["tree"], "--receipt", delivery["receipt"])
        assert shell("deliveries", "--receipt", delivery["id"]).stdout == receipt.to_json()
    assert [row["written"] for row in shell.json("deliveries")["deliveries"]] == [True, True]


def test_a_copy_compiles_to_the_same_classes(embed, src, tmp_path):
    embed(src, "out")
    original, marked = compile_each(tmp_path, [(files(src), []), (files("out"), [])])
    assert files(src) != files("out")
    assert original
    assert marked == original


def test_the_registry_holds_no_source_text(embed, src):
    embed(src, "out")
    stored = b"".join(files(Path(os.environ["SCANNER_DB"]).parent).values())
    assert b"ledger" in stored
    assert b"Unknown placeholder" not in stored
    assert b"guessDelimiter" not in stored


def test_one_mark_gives_the_same_bytes_until_it_is_disclosed(embed, src, monkeypatch):
    embed(src, "first", "--recipient", "Alder", "--release", "1")
    monkeypatch.setattr("jobs.sources.listing.BATCH_BYTES", 1)
    monkeypatch.setattr("jobs.embed.marking._PLANNED_AT_ONCE", 1)
    embed(src, "again", "--recipient", " Alder ", "--release", "1")
    assert files("first") == files("again")
    assert len(catalogue().releases) == 1

    added = "    int f(String s) { int count = s.length(); return count; }\n"
    text = (src / "Loans.java").read_text()
    (src / "Loans.java").write_text(text.replace("    public Loans(", added + "    public Loans("))
    report = embed(src, "next", "--recipient", "Alder", "--release", "1")
    kept = [line for line in Path("next/Loans.java").read_text().splitlines() if "int f(" not in line]
    assert kept == Path("first/Loans.java").read_text().splitlines()
    assert "other content" in report["warnings"][0]

    with open_registry(os.environ["SCANNER_DB"]) as registry:
        disclose(registry, 1, "tester")
    embed(src, "rotated", "--recipient", "Alder")
    assert (proven("first"), proven("rotated")) == ([1], [2])


def test_palettes_are_made_once_and_in_bounded_batches(embed, src, monkeypatch):
    sizes, plan = [], Embedder.plan

    def counting(self, sources, *settings):
        sources = list(sources)
        sizes.append(sum(map(len, sources)))
        return plan(self, sources, *settings)

    monkeypatch.setattr(Embedder, "plan", counting)
    monkeypatch.setattr("jobs.embed.marking._PLANNED_AT_ONCE", 10_000)
    Path("list.csv").write_text("name\nA\nB\nC\n")
    embed(src, "out", "--recipients", "list.csv")
    assert sum(sizes) == sum(map(len, files(src).values()))
    assert max(sizes) <= 10_000


def test_what_is_copied(shell, embed, src):
    for folder in ("empty", ".git", "module/.svn", "vendor"):
        (src / folder).mkdir(parents=True)
    for name in (".git/config", "module/.git", "module/.svn/pristine", "run.sh", "\udcff\n.txt"):
        (src / name).write_text("text")
    (src / "Amounts.java").rename(src / "vendor/Amounts.java")
    (src / "Binary.java").write_bytes(bytes(100))
    (src / "run.sh").chmod(0o751)
    (src / "StatementParser.java").chmod(0o444)
    os.mkfifo(src / "pipe.java")
    Path("secret").write_text("secret")
    links = {"Near.java": "Loans.java", "Far.java": (src / "Loans.java").absolute(), "Round.java": "../src/Loans.java"}
    for name, target in {**links, "outside": "../secret", "loop": "loop"}.items():
        (src / name).symlink_to(target)

    report = embed(src, "new/out", "--exclude", "vendor", "--exclude", "*.gen.java")
    out = Path("new/out")
    missing = {str(p.relative_to(src)) for p in src.rglob("*") if not os.path.lexists(out / p.relative_to(src))}
    version_control = {".git", ".git/config", "module/.git", "module/.svn", "module/.svn/pristine"}
    assert missing == {*version_control, "pipe.java", "outside"}
    assert [stat.S_IMODE((out / name).stat().st_mode) for name in ("run.sh", "StatementParser.java")] == [0o751, 0o444]
    assert [str((out / name).readlink()) for name in links] == ["Loans.java"] * 3
    assert files(out / "vendor") == files(src / "vendor")
    reasons = {file["path"]: file["reason"].split(",")[0] for file in report["left_alone"]}
    assert "StatementParser.java" not in reasons
    assert {path: reason for path, reason in reasons.items() if "needs no change" not in reason} == {
        "Binary.java": "binary",
        "Payment.java": "it has no local variables",
        "vendor/Amounts.java": "excluded",
    }
    assert [warning.split()[0] for warning in report["warnings"]] == ["outside", "pipe.java", "--exclude"]
    shell("verify", out, "--receipt", report["deliveries"][0]["receipt"])


@pytest.mark.parametrize("text", ["./Loans.java", "docs/", "docs//../Loans.java"])
def test_a_link_keeps_its_exact_text_and_matches_the_receipt(shell, embed, src, text):
    (src / "docs").mkdir()
    (src / "link").symlink_to(text)
    [delivery] = embed(src, "out")["deliveries"]
    assert os.readlink("out/link") == text  # noqa: PTH115
    shell("verify", "out", "--receipt", delivery["receipt"])


def test_a_file_said_to_be_attributable_alone_is(embed, src):
    report = embed(src, "out")
    assert "Invoice.java" not in report["attributable_alone"] != []
    for name in report["attributable_alone"]:
        Path(name).mkdir()
        shutil.copy(Path("out", name), name)
        assert proven(name) == [1]


def test_a_small_work_is_said_to_be_so(shell):
    Path("Small.java").write_text(SMALL)
    outcome = shell("embed", "Small.java", "--out", "out", *WORK)
    assert "too small ever to be attributed" in outcome.stderr
    assert "0 files can be attributed alone" in outcome.stdout
    assert list(files("out")) == ["Small.java"]


@pytest.mark.parametrize(
    "more",
    [
        (*WORK, "--recipient", "Alder"),
        ("--owner", "Example", "--work", "other"),
        (*WORK, "--exclude", "StatementParser.java"),
    ],
)
def test_source_that_carries_a_mark_is_refused(shell, embed, src, more):
    embed(src, "out", "--recipient", "Alder")
    shutil.copy("out/StatementParser.java", src)
    message = shell.error("embed", src, "--out", "again", *more)
    assert "the mark of ledger for Alder in " in message
    assert "StatementParser.java" in message
    assert "Reconciler.java" not in message
    assert (sorted(map(str, Path().iterdir())), len(catalogue().marks)) == (["out", "src"], 1)


def test_a_delivery_too_small_to_prove_is_refused_too(shell, embed):
    Path("Small.java").write_text(SMALL)
    # Some keys choose the names that it has.
    for out in map(str, range(30)):
        embed("Small.java", out, "--recipient", out)
        if Path(out, "Small.java").read_text() != SMALL:
            break
    assert "already carries" in shell.error("embed", out, "--out", "again", *WORK)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--out src/out", "inside the source"),
        ("--out alias/out", "inside the source"),
        ("--out .", "not an empty folder"),
        ("--out full", "not an empty folder"),
        ("--out full/file", "not an empty folder"),
        ("--out full/file/below", "directory"),
        ("--out out --db out/keys.db", "--db"),
        ("--out out --db sqlite:///alias/keys.db", "--db"),
        ("--out out --receipts out/receipts", "--receipts"),
        ("--out out --receipts src", "--receipts"),
        ("--out out --recipients absent.csv", "absent.csv"),
        ("--out out --recipient A --recipients absent.csv", "not both"),
        ("--out out --model full", "scanner train"),
        ("--out out --bits 01", "records nothing"),
    ],
)
def test_a_wrong_call_changes_nothing(shell, src, tmp_path, arguments, cause):
    Path("alias").symlink_to(src)
    Path("full").mkdir()
    Path("full/file").touch()
    before = sorted(tmp_path.rglob("*"))
    assert cause in shell.error("embed", src, *WORK, *arguments.split())
    assert sorted(tmp_path.rglob("*")) == before


def test_source_with_no_java_or_with_keys_is_refused(shell, embed, src):
    Path("empty").mkdir()
    assert "no .java file" in shell.error("embed", "empty", "--out", "out", *WORK)
    assert "no Java file" in shell.error("embed", src, "--out", "out", *WORK, "--exclude", "*")
    shell("backup", src / "old.bak")
    assert "old.bak is a registry" in shell.error("embed", src, "--out", "out", *WORK)
    assert not Path("out").exists()


def test_an_empty_out_is_used_even_as_the_current_folder(embed, src, monkeypatch):
    for name in ("private", "current"):
        Path(name).mkdir(mode=0o700)
    embed(src, "private")
    assert stat.S_IMODE(Path("private").stat().st_mode) == 0o700
    monkeypatch.chdir("current")
    embed("../src", ".")
    assert files(".") == files("../private")


def test_a_folder_that_is_filled_in_place_gets_all_or_nothing(shell, monkeypatch):
    rename = Path.rename

    def interrupted(path, target):
        if Path("A.java").exists() != Path("B.java").exists() and path.parent.name == "tree":
            raise KeyboardInterrupt
        return rename(path, target)

    with claim(Path()) as destination:
        destination.draft.mkdir()
        for name in ("A.java", "B.java"):
            (destination.draft / name).write_text("marked")
        Path("A.java").write_text("written meanwhile")
        with pytest.raises(ScannerError, match="not an empty folder"):
            destination.publish()
        assert (Path("A.java").read_text(), Path("B.java").exists()) == ("written meanwhile", False)
        Path("A.java").unlink()
        monkeypatch.setattr(Path, "rename", interrupted)
        with pytest.raises(KeyboardInterrupt):
            destination.publish()
    assert list(Path().iterdir()) == []


def test_two_commands_cannot_share_an_out(shell, src):
    with claim(Path("out")) as first:
        assert "another `scanner embed`" in shell.error("embed", src, "--out", "out", *WORK)
        assert first.staging.exists()


def test_source_that_changes_meanwhile_is_not_delivered(shell, src, monkeypatch):
    register = deliver.register
    (src / "notes").write_text("old")
    monkeypatch.setattr(deliver, "register", lambda *given: (src / "notes").write_text("new") and register(*given))
    assert "changed while" in shell.error("embed", src, "--out", "out", *WORK)
    assert list(Path().iterdir()) == [src]
    assert [row["written"] for row in shell.json("deliveries")["deliveries"]] == [False]


@pytest.mark.parametrize(
    ("step", "recorded"), [("deliver.record_deliveries", 0), ("destination.Destination.publish", 1)]
)
def test_a_kill_leaves_no_unrecorded_file_and_no_tree(shell, embed, src, step, recorded):
    code = "import os; from jobs.embed import deliver, destination; from scanner.cli import main\n"
    code += f"{step} = lambda *_: os.kill(os.getpid(), 9); main()"
    assert subprocess.call([sys.executable, "-c", code, "embed", src, "--out", "parent/out", *WORK]) == -9
    assert not Path("parent/out").exists()
    assert [row["written"] for row in shell.json("deliveries")["deliveries"]] == [False] * recorded
    assert bool(files("parent")) == bool(recorded)
    embed(src, "parent/out")
    assert (list(Path("parent").iterdir()), proven("parent/out")) == ([Path("parent/out")], [1])


def test_a_file_that_the_budget_spares_is_not_said_to_lack_names(embed, src):
    (src / "Pair.java").write_text("class Pair { int f(int[] a, int lo) { int hi = a[1]; return lo + hi; } }")
    (src / "Tiny.java").write_text("class Tiny { int f(String s) { int length = s.length(); return length; } }")
    reasons = {file["path"]: file["reason"] for file in embed(src, "out", "--light")["left_alone"]}
    assert "second good name" in reasons["Pair.java"]
    assert "second good name" not in reasons.get("Tiny.java", "")
