"""Names as lower-case words, so that `user_name`, `_userName` and `UserName` read alike."""

import re
from functools import lru_cache

Words = tuple[str, ...]

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_IRREGULAR = {"children": "child", "indices": "index", "vertices": "vertex", "cookies": "cookie"}


def pieces(name: str) -> list[str]:
    """The words of a name, as it spells them."""
    return _WORD.findall(name)


@lru_cache(maxsize=1 << 12)
def split(name: str) -> Words:
    return tuple(map(str.lower, _WORD.findall(name)))


def without_digits(name: str) -> Words:
    """Digits only tell `line1` from `line2`."""
    return tuple(word for word in split(name) if not word.isdigit())


def abbreviates(short: str, long: str) -> bool:
    """Whether leaving out letters other than the first gives `short`, as `message` gives `msg`."""
    letters = iter(long)
    return len(short) < len(long) and short[0] == long[0] and all(letter in letters for letter in short)


def singular(word: str) -> str:
    """A guess from the ending alone. A word that does not look plural stays as it is."""
    if word in _IRREGULAR or len(word) < 3 or not word.endswith("s") or word.endswith(("ss", "us", "sis", "ias")):
        return _IRREGULAR.get(word, word)
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "tches", "nches", "shes", "iases", "tuses")) else word[:-1]


def plural(word: str) -> str:
    """A guess from the ending alone. A word that looks plural stays as it is."""
    if singular(word) != word:
        return word
    if word.endswith("y") and word[-2:-1] not in "aeou":
        return word[:-1] + "ies"
    return "children" if word == "child" else word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s")


def camel_case(words: Words) -> str:
    return words[0] + "".join(map(str.capitalize, words[1:]))
