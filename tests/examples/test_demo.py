import os
import re
import shutil
import subprocess
import sys

from examples import demo
from model.reading.analysis import analyse


def test_the_demo_names_the_recipient_of_each_leak_and_leaves_the_users_registry_alone(tmp_path):
    environment = os.environ | {"SCANNER_DB": str(tmp_path / "own.db")}
    output = subprocess.check_output([sys.executable, demo.__file__], cwd=tmp_path, env=environment, text=True)
    scan = output.split("$ scanner run --repos list.txt --workers 2\n")[1]
    rows = [re.split(" {2,}", line) for line in scan.splitlines() if " repos/" in line]
    assert [(repo, verdict, recipient) for _, repo, verdict, _, _, recipient, *_ in rows] == [
        ("repos/maze", "attributed", "Alder Bank"),
        ("repos/weather", "attributed", "Birch Retail"),
        ("repos/webshop", "attributed", "Cedar Logistics"),
    ]
    deleted, renamed, compiled = (row[7:] for row in rows)
    assert deleted == ["src/Budget.java", "in history only"]
    assert renamed[0].startswith("src/billing/")
    assert compiled[0].startswith("lib/billing.jar!/")
    assert not list(tmp_path.iterdir())


def test_the_renamed_tree_keeps_no_name_of_a_local(tmp_path):
    demo.leak_renamed_tree(demo.EXAMPLES / "library", tmp_path)
    names = [variable.name for path in tmp_path.rglob("*.java") for variable in analyse(path.read_bytes()).variables]
    assert len(names) > 200
    assert all(re.fullmatch(rb"v\d+", name) for name in names)


def test_without_a_jdk_the_demo_says_that_it_leaves_out_the_jar(tmp_path, monkeypatch, capsys):
    copy = shutil.copytree(demo.EXAMPLES / "library", tmp_path / "copy")
    monkeypatch.setenv("PATH", str(tmp_path))
    demo.leak_compiled_jar(copy, tmp_path / "repository")
    assert capsys.readouterr().out == "The leak of a compiled jar is left out, since there is no JDK here.\n"
    assert list(tmp_path.iterdir()) == [copy]
