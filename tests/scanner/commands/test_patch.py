"""`scanner patch`, with real git and GNU patch on both sides."""

import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest
from click.testing import CliRunner

from scanner.cli import main

ORIGINAL = b"""class A {
    int limit;
    int width;

    /**
     * @param step what is added
     */
    int sum(int[] values, int step) {
        int rowCount = values.length;
        for (int i = 0; i < rowCount && step > 0; i++) {
            limit += values[i] * step;
        }
        return rowCount + width;
    }

    int signs(String text) {
        int length = text.length();
        String trim = text.trim();
        boolean isEmpty = text.isEmpty();
        return isEmpty ? length : trim.hashCode();
    }
}
"""
COPY = b"""class A {
    int limit;
    int width;

    /**
     * @param stride what is added
     */
    int sum(int[] values, int stride) {
        final int numRows = values.length;
        for (int pos = 0; (pos < numRows) && stride > 0; ++pos) {
            this.limit += values[pos] * stride;
        }
        return numRows + width;
    }

    int signs(String text) {
        int len = text.length();
        String trimmed = text.trim();
        boolean blank = text.isEmpty();
        return blank ? len : trimmed.hashCode();
    }
}
"""
RETURN, MARKED_RETURN = b"return rowCount + width;", b"return numRows + width;"


def run(*command, cwd=".", stdin=None, ok=(0,)):
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True)
    assert done.returncode in ok, done.stdout + done.stderr
    return done.stdout


def git(*arguments):
    return run("git", "-c", "user.name=n", "-c", "user.email=n@example.com", *arguments, cwd="work")


def write(folder, files):
    for name, text in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text)


def read(folder):
    paths = (path for path in Path(folder).rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def diff(source, target, patched):
    """Write the trees, given as files or as the text of `src/A.java`, and return `diff -ruN` of the change."""
    for folder, files in (("from", source), ("to", target), ("work", patched)):
        shutil.rmtree(folder, ignore_errors=True)
        write(folder, files if isinstance(files, dict) else {"src/A.java": files})
    return run("diff", "-ruN", "from", "work", ok=(1,))


def translate(patch):
    return CliRunner().invoke(main, "patch - --from from --to to", input=patch, catch_exceptions=False)


def applied(patch, tools=(("git", "apply"), ("patch", "-p1", "--fuzz=0"))):
    """The target tree after the translated patch, which every tool must make the same."""
    outcome = translate(patch)
    assert outcome.exit_code == 0, outcome.stderr
    results = []
    for tool in tools:
        shutil.rmtree("result", ignore_errors=True)
        shutil.copytree("to", "result")
        run(*tool, cwd="result", stdin=outcome.stdout_bytes)
        results.append(read("result"))
    assert results[0] == results[-1]
    return results[0]


def carried(source, target, patched):
    return applied(diff(source, target, patched))["src/A.java"]


def refusal(patch):
    outcome = translate(patch)
    assert (outcome.exit_code, outcome.stdout) == (2, "")
    return outcome.stderr


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ([(RETURN, b"return rowCount * step;")], [(MARKED_RETURN, b"return numRows * stride;")]),
        ([(b"int i = 0", b"int i = 1")], [(b"int pos = 0", b"int pos = 1")]),
        ([(b"[i] * step", b"[i] / step")], [(b"[pos] * stride", b"[pos] / stride")]),
        ([(RETURN, RETURN + b" // rowCount may be 0")], [(MARKED_RETURN, MARKED_RETURN + b" // numRows may be 0")]),
        ([(b"what is added", b"the factor")], [(b"what is added", b"the factor")]),
        ([(b"limit += v", b"// limit += v")], [(b"this.limit += v", b"// this.limit += v")]),
    ],
)
def test_a_change_goes_both_ways(ours, theirs):
    original, copy = ORIGINAL.replace(*ours[0]), COPY.replace(*theirs[0])
    assert carried(ORIGINAL, COPY, original) == copy
    assert carried(COPY, ORIGINAL, copy) == original


def test_a_local_that_is_assigned_again_loses_the_final_of_the_mark():
    result = carried(ORIGINAL, COPY, ORIGINAL.replace(RETURN, b"rowCount--; " + RETURN))
    assert result == COPY.replace(b"final ", b"").replace(MARKED_RETURN, b"numRows--; " + MARKED_RETURN)


def test_a_marked_name_gives_way_to_a_new_variable_of_the_original():
    change = RETURN, b"int numRows = 2; return rowCount * numRows;"
    result = carried(ORIGINAL, COPY, ORIGINAL.replace(*change))
    assert result == COPY.replace(b"numRows", b"rowCount").replace(*change)


def test_a_new_variable_of_a_copy_gives_way_to_the_original_name():
    result = carried(COPY, ORIGINAL, COPY.replace(MARKED_RETURN, b"int rowCount = 2; return numRows * rowCount;"))
    assert result == ORIGINAL.replace(RETURN, b"int rowCount2 = 2; return rowCount * rowCount2;")


def test_a_field_that_the_original_name_would_hide_is_qualified():
    field = b"int width;", b"int width, rowCount;"
    result = carried(COPY, ORIGINAL, COPY.replace(*field).replace(MARKED_RETURN, b"return numRows + rowCount;"))
    assert result == ORIGINAL.replace(*field).replace(RETURN, b"return rowCount + this.rowCount;")


def test_a_captured_variable_has_its_original_name_in_the_copy():
    change = RETURN, b"return new Object() { int n = rowCount; }.n;"
    assert carried(ORIGINAL, COPY, ORIGINAL.replace(*change)) == COPY.replace(b"numRows", b"rowCount").replace(*change)


def test_code_that_is_copied_to_a_new_file_comes_back_unmarked():
    def with_new_file(text):
        return {"src/A.java": text, "src/B.java": text.replace(b"class A", b"class B").replace(b"= 0", b"= 7")}

    assert applied(diff(COPY, ORIGINAL, with_new_file(COPY))) == with_new_file(ORIGINAL)


def with_other(text, body):
    return {"src/A.java": text, "src/B.java": b"class B {\n    int other(int[] values) {\n%s    }\n}\n" % body}


def with_method(tree, body):
    method = b"    int added(int[] values) {\n%s    }\n\n    int signs" % body
    return tree | {"src/A.java": tree["src/A.java"].replace(b"    int signs", method)}


def counting(name):
    return b"        int %s = values.length * 2;\n        return %s + values[0];\n" % (name, name)


def test_a_name_from_another_file_gets_a_number_where_this_file_has_it_as_a_mark():
    original, copy = with_other(ORIGINAL, counting(b"numRows")), with_other(COPY, counting(b"rowCount"))
    result = applied(diff(copy, original, with_method(copy, counting(b"rowCount"))))
    assert result == with_method(original, counting(b"numRows2"))


def test_a_copied_line_loses_its_mark_though_the_original_has_the_same_line_elsewhere():
    twin = b"    }\n    int twin(int[] values) {\n" + counting(b"size").replace(b"+", b"-")
    original, copy = with_other(ORIGINAL, counting(b"total") + twin), with_other(COPY, counting(b"size") + twin)
    result = applied(diff(copy, original, with_method(copy, counting(b"size"))))
    assert result == with_method(original, counting(b"total"))


def test_a_mark_on_lines_that_are_too_short_alone_is_taken_off():
    def body(name):
        return b"        int %s = 1234;\n        values[0] = values.length;\n        return %s;\n" % (name, name)

    original, copy = with_other(ORIGINAL, body(b"at")), with_other(COPY, body(b"n"))
    original["src/C.java"] = copy["src/C.java"] = b"class C { int n; }\n"
    assert applied(diff(copy, original, with_method(copy, body(b"n")))) == with_method(original, body(b"at"))


def test_a_parameter_that_is_named_after_a_marked_argument_is_refused():
    change = MARKED_RETURN, b"return half(numRows);\n    }\n    long half(long numRows) {\n return 1 >> numRows;"
    assert "`numRows` has another name" in refusal(diff(COPY, ORIGINAL, COPY.replace(*change)))


def test_a_this_of_the_mark_is_refused_once_its_field_is_inherited():
    pulled_up = COPY.replace(b"class A {\n    int limit;", b"class A extends Base {")
    assert "the `this.` before `limit`" in refusal(diff(COPY, ORIGINAL, pulled_up))
    repaired = carried(COPY, ORIGINAL, pulled_up.replace(b"this.limit", b"limit"))
    assert repaired == ORIGINAL.replace(b"class A {\n    int limit;", b"class A extends Base {")


def test_a_final_of_the_mark_is_refused_once_it_makes_a_constant():
    assert "the `final` before `numRows`" in refusal(diff(COPY, ORIGINAL, COPY.replace(b"values.length", b"3")))


def test_an_extracted_method_comes_back_unmarked():
    def extracted(text, names):
        line = text.split(b"\n")[19]
        method = b"return pick(%s, %s, %s);\n    }\n    int pick(boolean %s, int %s, String %s) {\n" % (names * 2)
        return text.replace(line, method + line)

    result = carried(COPY, ORIGINAL, extracted(COPY, (b"blank", b"len", b"trimmed")))
    assert result == extracted(ORIGINAL, (b"isEmpty", b"length", b"trim"))


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (b'throw new Error("numRows=" + numRows);', "a new string spells `numRows`"),
        (b"return new Thread() { int n = numRows; }.n;", "`numRows` has another name"),
        (b"return numRows + ;", "cannot be"),
    ],
)
def test_what_would_bring_a_mark_back_is_refused_with_its_hunk(code, cause):
    message = refusal(diff(COPY, ORIGINAL, b"// top\n" + COPY.replace(MARKED_RETURN, code)))
    assert "src/A.java, hunk 2 (@@ -10,7 +11,7 @@): " in message
    assert cause in message


def test_marked_code_in_another_kind_of_file_is_refused():
    notes = {"src/A.java": COPY, "notes.md": b"this.limit += values[pos] * stride;\n"}
    assert "notes.md, hunk 1" in refusal(diff(COPY, ORIGINAL, notes))


def test_trees_of_different_releases_are_refused():
    patch = diff(ORIGINAL, COPY.replace(b"= 0", b"= 1"), ORIGINAL + b"// end\n")
    assert "more than marking" in refusal(patch)
    write("from", {"src/A.java": b"class A {}\n"})
    assert "does not apply" in refusal(patch)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace(b"\n", b"\r\n"),
        bytes.rstrip,
        lambda text: b"// caf\xe9\n" + text,
    ],
)
def test_files_keep_their_bytes(saved):
    change = b"hashCode();", b"hashCode() + 1;"
    assert carried(saved(ORIGINAL), saved(COPY), saved(ORIGINAL.replace(*change))) == saved(COPY.replace(*change))


def test_the_target_keeps_its_layout_and_a_hunk_may_lie_at_an_offset():
    def formatted(text):
        return (b"\n\n" + text).replace(b"stride > 0;", b"stride > 0;\n").replace(b"\n", b"\r\n")

    change = b"+ width", b"- width"
    patch = diff(ORIGINAL, formatted(COPY), ORIGINAL.replace(*change))
    write("from", {"src/A.java": b"\n\n" + ORIGINAL})
    assert applied(patch.replace(b"\n", b"\r\n")) == {"src/A.java": formatted(COPY.replace(*change))}


@pytest.mark.parametrize("options", [(), ("--no-prefix",)])
def test_a_mailed_series_with_every_kind_of_change(options):
    others = {"old.txt": b"old\n", "run.sh": b"true\n"}
    diff({"src/A.java": COPY, **others}, {"src/A.java": ORIGINAL, **others}, {"src/A.java": COPY})
    write("work", others)
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Start")
    write("work", {"src/A.java": COPY.replace(b"+ width", b"- width"), "logo.bin": b"\0\1\2"})
    Path("work/run.sh").chmod(0o755)
    git("add", ".")
    git("commit", "-qm", "Take the width from numRows", "-m", "Note: numRows may be 0")
    git("rm", "-q", "old.txt", "src/A.java")
    write("work", {"src/é b/A.java": COPY.replace(b"+ width", b"* width")})
    git("add", ".")
    git("commit", "-qm", "Move it")
    patch = git("format-patch", "--stdout", "-2", *options)
    output = translate(patch).stdout_bytes
    assert b"Take the width from rowCount" in output
    assert b"numRows" not in output
    shutil.rmtree("work")
    shutil.copytree("to", "work")
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Start")
    Path("series").write_bytes(output)
    git("am", "../series")
    moved = ORIGINAL.replace(b"+ width", b"* width")
    assert read("work") == {"src/é b/A.java": moved, "logo.bin": b"\0\1\2", "run.sh": b"true\n"}
    assert Path("work/run.sh").stat().st_mode & 0o100


def test_a_deleted_file_is_deleted():
    kept = {"src/keep.txt": b"x\n"}
    assert applied(diff({"src/A.java": COPY, **kept}, {"src/A.java": ORIGINAL, **kept}, kept)) == kept


@pytest.mark.parametrize("path", ["../work/src/A.java", "link/src/A.java", ".git/config", "src/../../x.txt"])
def test_no_path_leaves_the_trees(path):
    diff(ORIGINAL, COPY, b"")
    Path("from/link").symlink_to("../work")
    patch = f"diff --git a/{path} b/{path}\n--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-a\n+b\n"
    assert "not a path inside the trees" in refusal(patch)


def test_what_is_no_whole_patch_is_refused():
    patch = diff(ORIGINAL, COPY, ORIGINAL.replace(b"+ width", b"- width"))
    assert "cut short" in refusal(patch[:-60])
    assert "no unified diff" in refusal(b"hello\n")


def test_patched_trees_translate_the_next_patch(shell, library):
    shell("embed", library, "--out", "marked", "--owner", "o", "--work", "w", "--recipient", "r")
    original, copy, random = read(library), read("marked"), Random(1)
    for step in range(8):
        path = random.choice([path for path in sorted(original) if original[path] != copy[path]])
        lines, marked = original[path].split(b"\n"), copy[path].split(b"\n")
        index = random.choice([i for i, line in enumerate(lines) if line != marked[i] and line.endswith(b";")])
        lines[index] += b" System.out.println(%d);" % step
        marked[index] += b" System.out.println(%d);" % step
        fixed, fixed_copy = original | {path: b"\n".join(lines)}, copy | {path: b"\n".join(marked)}
        assert applied(diff(original, copy, fixed)) == fixed_copy
        assert applied(diff(copy, original, fixed_copy)) == fixed
        original, copy = fixed, fixed_copy


def test_a_copy_of_format_1_is_patched(library):
    copy = read(Path(__file__).parents[2] / "format1/trees/registered")
    original = {path: (library / path).read_bytes() for path in copy}

    def fixed(tree):
        return {path: text.replace(b" > 0", b" >= 1").replace(b" = 0;", b" = 1;") for path, text in tree.items()}

    assert applied(diff(original, copy, fixed(original))) == fixed(copy)
    assert applied(diff(copy, original, fixed(copy))) == fixed(original)
