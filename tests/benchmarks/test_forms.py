import sys

from benchmarks.forms.__main__ import main
from benchmarks.forms.repositories import PLACES, at_tip, make_repository
from benchmarks.forms.texts import TEXTS
from tests.registry.match.samples import java


def test_a_default_scan_attributes_a_file_in_every_text_archive_and_place_in_history(tmp_path, monkeypatch, capsys):
    text = b"package sample;\npublic " + java("work", methods=40)
    (tmp_path / "work").mkdir()
    (tmp_path / "work/Sample.java").write_bytes(text)
    make_repository(tmp_path / "unmarked", at_tip({"Sample.java": text}))
    monkeypatch.chdir(tmp_path)
    arguments = "--works work --leaks 1 --section repositories --section histories --histories unmarked"
    monkeypatch.setattr(sys, "argv", ["forms", *arguments.split()])
    main()
    *leaks, scanned, found = capsys.readouterr().out.splitlines()
    assert leaks == [f"{kind}: {{'attributed': 1}}" for kind in ("a plain file", *TEXTS, *PLACES)]
    assert scanned.startswith("unmarked: scanned, 0 unread")
    assert found == "  copy of work: ['Sample.java']"
