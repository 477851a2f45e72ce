import pytest

from model.features.words import split
from model.marking.naming import guard
from model.marking.naming.change import change_of
from model.marking.naming.habits import Habits


def change(old, new):
    return change_of(split(old), split(new))


def test_a_change_is_told_word_by_word():
    found = change("maxConnIndexCount", "maxConnectionsIdxTotal")
    assert found[2:] == (("connections",), ("idx",), (), ("total",), ("count",))


@pytest.mark.parametrize(
    ("old", "new", "allowed"),
    [
        ("maxLen", "maximumLength", True),
        ("srcFile", "source", True),
        ("maxLen", "length", False),
        ("maxLen", "minLen", False),
        ("timeoutMs", "timeoutMillis", True),
        ("timeoutMs", "timeout", False),
        ("line2", "line", False),
        ("line", "line2", False),
        ("notFound", "found", False),
        ("buf", "bufBuffer", False),
        ("file", "filesFile", False),
        ("userName", "user_name", False),
    ],
)
def test_meaning_is_kept(old, new, allowed):
    assert guard.keeps_meaning(change(old, new)) == allowed


@pytest.mark.parametrize(
    ("old", "new", "padded"),
    [
        ("schema", "theSchema", True),
        ("poly", "currPoly", True),
        ("wb", "wbObj", True),
        ("size1", "sizeValue1", True),
        ("maxVal", "maxValue", False),
        ("curLine", "currentLine", False),
        ("request", "httpRequest", False),
    ],
)
def test_padding_is_seen(old, new, padded):
    assert guard.pads(change(old, new)) == padded


def test_a_name_is_spelled_in_the_style_of_the_old_one():
    words = ("base", "url", "text")
    assert [guard.spell(words, old) for old in ("s", "a_url", "aURL")] == [
        "baseUrlText",
        "base_url_text",
        "baseURLText",
    ]


def test_habits_count_declarations_and_shapes():
    habits = Habits.of([b"class A { List<String> names; void f(byte[] data) { File dir = a.b.parent(); int i = 0; } }"])
    assert set(habits.by_type) == {("List", "names"), ("byte[]", "data"), ("File", "dir"), ("int", "i")}
    assert habits.by_call["parent", "dir"] == 1
    assert [new for new in ("f", "in", "cValue", "fileURL", "file") if habits.allows_shape("dir", new)] == ["f", "file"]
    assert habits.allows_shape("pDir", "pFile")
    assert not Habits.of([b"int count;"]).allows_shape("count", "n")
