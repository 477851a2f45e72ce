import importlib
import pkgutil
import re

import model
from model.java import lexical


def test_comments_are_found_whole_and_never_inside_a_literal():
    code = b'a / b; // one\nc = "// no"; /* two */ d = \'"\'; e = """\n /* no */ " \n"""; //three'
    assert lexical.comments(code).split(b"\n")[:3] == [b"// one", b"/* two */", b"//three"]


def test_no_pattern_repeats_a_group_possessively():
    """Python before 3.11.5, which Debian 12 ships, would match it otherwise and so find other carriers."""
    modules = [importlib.import_module(found.name) for found in pkgutil.walk_packages(model.__path__, "model.")]
    patterns = [value for module in modules for value in vars(module).values() if isinstance(value, re.Pattern)]
    assert len(patterns) > 30
    assert [each for each in patterns if re.search(r"(?<!\\)\)[*+?]\+", repr(each.pattern))] == []
