"""Archives, the formatter, the recipe for git and the repairs, through the real commands."""

import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest

from jobs.embed.archives import archive_digest
from jobs.embed.packing import pack
from jobs.sources.walk import digest_of
from registry.marks.receipts import Receipt
from tests.scanner.commands.conftest import WORK
from tests.scanner.commands.test_embed import files, proven

ROOT = Path(__file__).parents[3]
INDENT = "perl -pi -e 's/^ +/\\t/' {files}"


def promised(delivery):
    return Receipt.from_json(Path(delivery["receipt"]).read_bytes()).tree_sha256


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


@pytest.mark.parametrize("suffix", [".zip", ".tar.gz"])
def test_an_archive_has_the_same_bytes_and_tree_from_any_source(shell, embed, src, suffix):
    [plain] = embed(src, "plain")["deliveries"]
    first, second = Path(f"first{suffix}"), Path(f"second{suffix}")
    embed(src, first)
    pack(src, Path(f"src{suffix}"))
    [delivery] = embed(f"src{suffix}", second)["deliveries"]
    assert (first.read_bytes(), delivery["tree"]) == (second.read_bytes(), str(second))
    assert archive_digest(second) == promised(delivery) == promised(plain)
    shutil.unpack_archive(second, "unpacked", **({} if suffix == ".zip" else {"filter": "data"}))
    assert files("unpacked") == files("plain")
    assert "nothing is replaced" in shell.error("embed", src, "--out", first, *WORK)
    assert "already carries" in shell.error("embed", first, "--out", "again", *WORK)
    assert not list(Path().glob(".*"))


def test_each_recipient_gets_an_archive_of_their_own(shell, embed, src):
    Path("list.csv").write_text("name\nAlder\nBirch\n")
    assert "--out NEW/a.jar" in shell.error("embed", src, "--out", "a.jar", *WORK, "--recipients", "list.csv")
    deliveries = embed(src, "dist/a.jar", "--recipients", "list.csv")["deliveries"]
    assert [each["tree"] for each in deliveries] == ["dist/Alder/a.jar", "dist/Birch/a.jar"]
    assert list(files("dist")) == ["Alder/a.jar", "Birch/a.jar"]
    assert [archive_digest(Path(each["tree"])) for each in deliveries] == list(map(promised, deliveries))


def test_raw_mode_takes_archives(shell, src):
    pack(src, Path("src.tgz"))
    shell("embed", "src.tgz", "--out", "raw.zip", "--bits", "01")
    shell("embed", src, "--out", "raw", "--bits", "01")
    assert archive_digest(Path("raw.zip")) == digest_of(Path("raw"))


def test_what_an_archive_cannot_hold_is_refused_before_it_is_recorded(shell, src):
    Path("bad.zip").write_text("no zip")
    assert "cannot read bad.zip: it is damaged" in shell.error("embed", "bad.zip", "--out", "a", *WORK)
    (src / "\udcff.txt").touch()
    assert "is not UTF-8" in shell.error("embed", src, "--out", "a.zip", *WORK)
    assert not Path(os.environ["SCANNER_DB"]).exists()


@pytest.mark.skipif(not shutil.which("jarsigner"), reason="needs a JDK")
def test_a_signed_jar_is_delivered_unsigned_and_says_so(embed, src):
    store = "-keystore", "store.p12", "-storepass", "secret"
    run("keytool", "-genkeypair", *store, "-keyalg", "EC", "-alias", "me", "-dname", "CN=Example")
    run("jar", "cf", "signed.jar", "-C", src, ".")
    run("jarsigner", *store, "signed.jar", "me")
    [warning] = embed("signed.jar", "out.jar")["warnings"]
    assert "META-INF/ME.EC, META-INF/ME.SF are left out" in warning
    with zipfile.ZipFile("out.jar") as jar:
        assert jar.namelist()[:2] == ["META-INF/", "META-INF/MANIFEST.MF"]
        assert re.findall(rb"(?m)^[\w-]+(?=:)", jar.read("META-INF/MANIFEST.MF")) == [
            b"Manifest-Version",
            b"Created-By",
        ]
    assert "jar is unsigned" in run("jarsigner", "-verify", "out.jar")


@pytest.mark.parametrize("options", [(), ("--key-only",)])
def test_the_receipt_is_of_the_formatted_copy(shell, embed, src, monkeypatch, tmp_path, options):
    monkeypatch.setenv("GITHUB_TOKEN", "secret")
    (src / "-odd name;.java").write_text("class Odd {\n  int a;\n}\n")
    plain = embed(src, "plain", *options)
    report = embed(src, "out", *options, "--formatter", f"env > {tmp_path}/env; touch litter; {INDENT}")
    [delivery] = report["deliveries"]
    assert files("out") == {name: re.sub(rb"(?m)^ +", b"\t", text) for name, text in files("plain").items()}
    assert (proven("out"), report["attributable_alone"]) == ([1], plain["attributable_alone"])
    assert delivery["files_formatted"] == len(files("out").items() - files("plain").items()) > 1
    shell("verify", "out", "--receipt", delivery["receipt"])
    assert not re.search("secret|SCANNER|registry.db", (tmp_path / "env").read_text())


def fields_only(number):
    """A class whose only sites are spellings."""
    uses = (f"    {'this.' * (n % 2)}total += {n} * {'this.' * (n % 3 == 0)}step;\n" for n in range(12))
    methods = "".join(f"  void add{m}() {{\n    step = {m};\n{use}  }}\n" for m, use in enumerate(uses, 20 * number))
    return f"class C{number} {{\n  int total;\n  int step;\n{methods}}}\n"


def test_spellings_that_the_formatter_undoes_do_not_count(shell, embed, src):
    Path("spelled").mkdir()
    for number in range(8):
        Path(f"spelled/C{number}.java").write_text(fields_only(number))
    undo = "--formatter", "perl -pi -e 's/this\\.(total|step)/$1/g' $(find . -name 'C[0-9].java')"
    assert "undoes so much of the mark" in shell.error("embed", "spelled", "--out", "none", *WORK, *undo)
    shutil.copytree("spelled", src / "spelled")
    plain, formatted = embed(src, "plain"), embed(src, "out", *undo)
    assert (plain["attributable_renamed"], formatted["attributable"], proven("out")) == (True, True, [1])
    assert set(formatted["attributable_alone"]) == {p for p in plain["attributable_alone"] if "spelled" not in p}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("echo no licence >&2; exit 3", "exit code 3, so nothing was delivered: no licence"),
        ("kill -9 $$", "signal 9"),
        ("rm {files}", "removed"),
        ("perl -pi -e 's/ < / <= /' {files}", "more than the layout"),
        (" ", "is empty"),
    ],
)
def test_a_formatter_that_fails_delivers_and_records_nothing(shell, registry, src, command, cause):
    assert cause in shell.error("embed", src, "--out", "out.zip", *WORK, "--formatter", command)
    assert (list(Path().iterdir()), shell.json("deliveries")["deliveries"]) == ([src], [])


def test_a_kill_while_formatting_leaves_no_file(tmp_path):
    (tmp_path / "staging").mkdir()
    program = """if True:
        import os, pathlib
        from jobs.embed.formatter import formatter_folder
        with formatter_folder(pathlib.Path("staging").absolute()) as private:
            private.tree.mkdir()
            private.format(f"touch A.java $TMPDIR/B.java; sleep 0.2; kill -9 {os.getpid()}; sleep 600", [])
    """
    assert subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=False).returncode == -9
    deadline = time.monotonic() + 60
    while any((tmp_path / "staging").iterdir()) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any((tmp_path / "staging").iterdir())


def test_the_manuals_recipe_for_git_serves_release_after_release(shell, library, monkeypatch):
    [recipe] = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/delivering.md").read_text(), re.DOTALL)
    for name in "AUTHOR_NAME", "COMMITTER_NAME", "AUTHOR_EMAIL", "COMMITTER_EMAIL":
        monkeypatch.setenv(f"GIT_{name}", "test@example.com")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    ledger = shutil.copytree(library, Path("ledger"))
    run("git", "init", "ledger")
    run("git", "init", "alder")
    for tag, note, gone in ("1.0", "Old.java", "New.java"), ("1.1", "New.java", "Old.java"):
        (ledger / note).write_text(f"class {note[:3]} {{}}\n")
        (ledger / gone).unlink(missing_ok=True)
        run("sh", "-ec", f"git add -A; git commit -m {tag}; git tag {tag}", cwd=ledger)
        run("sh", "-c", recipe, env=os.environ | {"TAG": tag})
    changes = run("git", "-C", "alder", "diff", "--no-renames", "--name-status", "1.0", "1.1")
    assert (changes, proven("alder")) == ("A\tNew.java\nD\tOld.java\n", [1])
    for number, tag in enumerate(("1.0", "1.1"), 1):
        run("git", "-C", "alder", "checkout", tag)
        Path("receipt.json").write_text(shell("deliveries", "--receipt", number).stdout)
        shell("verify", "alder", "--receipt", "receipt.json")


def test_mistakes_are_named_and_repaired(shell, embed, src):
    said = shell("embed", src, "--out", "a", *WORK, "--recipient", "Acme Corp").stdout
    assert re.search("Started a new registry.*\nNew work: ledger\nNew recipient: Acme Corp\n", said)
    slip = embed(src, "b", "--recipient", "Acme Crop")
    assert slip["created"] == {"registry": False, "work": None, "recipients": ["Acme Crop"]}
    assert "run `scanner rename --recipient 'Acme Crop' 'Acme Corp'`" in slip["warnings"][0]
    assert embed(src, "c", "--recipient", "Acme Corp", "--db", "ci.db")["created"]["registry"]
    assert "Merged Acme Crop into Acme Corp" in shell("rename", "--recipient", "Acme Crop", "Acme Corp").stdout
    assert "Added 1 mark and 1 delivery" in shell("backup", "ci.db", "--merge").stdout
    assert [proven(tree) for tree in "abc"] == [[1], [2], [3]]
    assert {row["recipient"] for row in shell.json("deliveries")["deliveries"]} == {"Acme Corp"}
    shell("verify", "b", "--receipt", slip["deliveries"][0]["receipt"])
    assert "either --recipient or --work" in shell.error("rename", "a", "b")
    assert "not both" in shell.error("backup", "ci.db", "--merge", "--restore")
