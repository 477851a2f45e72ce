import os
from itertools import cycle
from pathlib import Path

import pytest

SOURCE = """class A {
    int f(String text) {
        int count = text.length();
        int captured = count + 1;
        Runnable task = () -> System.out.println(captured);
        int index = text.indexOf('a');
        return count + index;
    }

    void g() {}
}
"""


def carriers(report):
    return [[v["name"] for v in function["variables"]] for file in report["files"] for function in file["functions"]]


def test_exactly_the_carriers_are_reported(shell):
    Path("A.java").write_text(SOURCE)
    report = shell.json("extract", "A.java")
    [file] = report["files"]
    f, g = file["functions"]
    assert (report["version"], file["path"], g) == (
        1,
        "A.java",
        {"name": "g", "start_line": 10, "bits": "", "variables": []},
    )
    assert [(variable["name"], variable["line"]) for variable in f["variables"]] == [("count", 3), ("index", 6)]
    assert f["bits"] == "".join(variable["bits"] for variable in f["variables"])
    assert carriers(shell.json("extract", ".", "--parameters")) == [["text", "count", "index"], []]
    assert shell("extract", ".").stdout.splitlines()[1].split() == ["A.java", "2", "f", f["bits"], "count", "index"]


def test_an_unreadable_file_is_named_and_stops_nothing(shell):
    Path("A.java").write_bytes(bytes(100))
    Path("B.java").write_text(SOURCE, encoding="utf-16")
    Path("C.java").symlink_to("B.java")
    report = shell.json("extract", ".")
    assert [(file["path"], "error" in file) for file in report["files"]] == [("A.java", True), ("B.java", False)]
    assert carriers(report) == [["count", "index"], []]
    assert "A.java was not read" in shell("extract", ".").stderr


@pytest.mark.parametrize(("bits", "options"), [("0110", ()), ("110", ()), ("1", ("--parameters",))])
def test_raw_bits_read_back_as_reported_and_nothing_is_recorded(shell, library, bits, options):
    report = shell.json("embed", library, "--out", "out", "--bits", bits, *options)
    read = [f["bits"] for file in shell.json("extract", "out", *options)["files"] for f in file["functions"]]
    right = [found == wanted for string in read for found, wanted in zip(string, cycle(bits))]
    assert (len(right), sum(right)) == (report["bits"], report["right"])
    assert sum(right) > 0.75 * len(right)
    assert not Path(os.environ["SCANNER_DB"]).parent.exists()


@pytest.mark.parametrize("bits", ["", "012", "0 1"])
def test_raw_mode_takes_only_bits(shell, library, bits):
    assert "only 0 and 1" in shell.error("embed", library, "--out", "out", "--bits", bits)
