"""The edits that keep a name's meaning: other words for it, and true words to put before or after it.

Words come from the lexicon, or are copied from the variable's type, its first value and its collection.
Nothing that tells one variable from its neighbour (`min`, `old`, `right`) is ever dropped or swapped.
"""

import re
from collections.abc import Iterator
from enum import IntEnum
from itertools import takewhile

from model.naming.lexicon import GOOD, PASSABLE, Lexicon, Table, applicable
from model.naming.usage import Usage
from model.words import Words, split

FAIR = 0.8
FILLER = 0.42


class Source(IntEnum):
    """Where an edit's words come from."""

    END = 0
    KEPT = 1
    LISTED = 2
    SYNONYM = 3
    TYPE = 4
    VALUE = 5
    OWNER = 6
    COLLECTION = 7
    SITUATION = 8
    REPHRASED = 9
    FILLER = 10


Edit = tuple[Words, Source, float]
"""Words, and the quality of a name that takes them."""

# Names that say nothing that a type or a getter could contradict.
_BLAND = frozenset("result res ret rv value val obj object item element elem el tmp temp it instance".split())
_COUNTS = (("num",), ("n",), ("nb",), ("number", "of"))
_VAGUE_TYPES = frozenset("object impl base abstract default info type support t e k v r void atomic".split())
_VAGUE_OWNERS = frozenset("this super util utils helper instance get result builder factory tmp temp obj other".split())
_GETTERS = (
    "get",
    "read",
    "find",
    "fetch",
    "load",
    "create",
    "build",
    "compute",
    "calculate",
    "parse",
    "to",
    "as",
    "new",
)
_WORDLIKE = re.compile("(?=.*[aeiouy])[a-z]{4,}")
_POSITIONS = frozenset("index idx pos position offset off count length len size num number id i j k n".split())
_SUFFIXES: dict[str, tuple[tuple[str, float], ...]] = {
    "byte[]": (("bytes", GOOD), ("data", PASSABLE), ("buf", PASSABLE)),
    "char[]": (("chars", GOOD),),
    "#array": (("array", FAIR), ("arr", PASSABLE)),
    "#list": (("list", FAIR),),
    "#set": (("set", FAIR),),
    "#map": (("map", GOOD),),
    "#text": (("str", 0.66), ("string", 0.66), ("text", 0.5)),
    "#char": (("char", GOOD), ("ch", PASSABLE)),
    "#bool": (("flag", PASSABLE),),
    "#error": (("exception", FAIR), ("ex", PASSABLE), ("error", PASSABLE)),
}
_CEILINGS = {"str": 0.7, "string": 0.7, "instance": 0.45, "obj": 0.45, "object": 0.45, "value": 0.55, "val": 0.5}
_PREFIXES: dict[str, tuple[tuple[str, float], ...]] = {
    "@each": (("current", FAIR), ("cur", 0.66), ("curr", 0.62), ("next", 0.45), ("each", 0.45)),
    "@loop": (("current", 0.7), ("cur", PASSABLE), ("curr", 0.56)),
    "@new": (("new", 0.62),),
    "@catch": (("caught", PASSABLE),),
}


class Edits:
    """The edits for one variable. `words` is its name, less any number at the end."""

    def __init__(self, usage: Usage, words: Words, lexicon: Lexicon) -> None:
        self.usage, self.words, self.lexicon = usage, words, lexicon
        self.terms = usage.terms
        self.head = words[-1]
        self.key = words[0] + "".join(map(str.capitalize, words[1:]))
        plain = self.terms.isdisjoint(("#object", "#error")) or len(usage.type) < 3
        self.type = () if plain else self._spelled(usage.type)
        if self.type and (self.type[-1] in _VAGUE_TYPES or not self._noun(self.type[-1])):
            self.type = ()
        called = split(usage.source)
        self.verb = called[0] if called else ""
        self.value = self._spelled(usage.source)
        self.value = self.value[self.value[:1] == (self.verb,) and self.verb in _GETTERS :]
        if self.verb in lexicon.verbs and self.verb not in _GETTERS:
            self.value = ()  # `trim` or `split` names an action, not its result
        self.opaque = len(words) == 1 and not lexicon.is_word(self.head) and len(self.head) <= 4

    def whole(self) -> Iterator[Edit]:
        """Replacements for the whole name."""
        listed = applicable(self.lexicon.names, self.key, self.terms)
        counting = [option for option in listed if "@counter" in option.conditions[0]]
        yield from ((option.words, Source.LISTED, option.quality) for option in counting or listed)
        if "@counter" in self.terms:
            yield from self._index_names()
        else:
            yield from self._from_type()
            yield from self._from_value()
            yield from self._from_collection()
        yield from self._rephrased()

    def synonyms(self, position: int) -> Iterator[Edit]:
        """Replacements for one word."""
        word = self.words[position]
        found = list(self._listed(self.lexicon.same, word, Source.SYNONYM))
        if position == len(self.words) - 1:
            found += self._listed(self.lexicon.head, word, Source.SYNONYM)
        # A word that the type or the getter also uses is a term of art: it can be shortened, hardly replaced.
        fit = (0.7 if word in (*self.type, *self.value) else 1.0) * (0.8 if len(self.words) > 1 else 1.0)
        for words, source, quality in found:
            if len(self.words) == 1 or len(words[0]) > 1:
                yield words, source, quality * (1.0 if _shortens(word, "".join(words)) else fit)
        if len(word) > 1 and not self.lexicon.is_word(word):
            for full in (*self.type, *self.value):
                if full != word and full.startswith(word) and self.lexicon.is_word(full):
                    yield (full,), Source.TYPE, FAIR

    def prefixes(self) -> Iterator[Edit]:
        first = self.lexicon.parts_of_speech.get(self.words[0], "n")
        if "#bool" in self.terms:
            if first == "a" or (first == "n" and self.lexicon.parts_of_speech.get(self.head) == "a"):
                yield ("is",), Source.SITUATION, GOOD if len(self.words) == 1 else PASSABLE
            if self.verb in ("is", "has", "should", "can") and self.value[1:] == self.words:
                yield (self.verb,), Source.VALUE, GOOD
            if first == "v" and self.words[0] not in ("is", "has", "should", "can", "was", "do", "needs", "contains"):
                yield from ((("should",), Source.SITUATION, 0.55), (("do",), Source.SITUATION, 0.45))
            yield ("local",), Source.FILLER, FILLER * 0.6
            return
        # A second qualifier in front of `old` or `expected` reads badly.
        fit = {"f": 0.4, "a": 0.6}.get(first, 1.0) if len(self.words) > 1 or first == "f" else 1.0
        fit *= 0.6 if self.opaque else 1.0
        for words, source, quality in self._qualifiers():
            yield words, source, quality * fit
        yield ("the",), Source.FILLER, FILLER * max(fit, 0.7)
        yield ("local",), Source.FILLER, FILLER * max(fit, 0.7) * 0.8

    def suffixes(self) -> Iterator[Edit]:
        for words, source, quality in self._listed(self.lexicon.after, self.head, Source.LISTED):
            yield words, source, min(quality, _CEILINGS.get(words[-1], 1.0))
        fit = 0.6 if self.opaque else 1.0
        plural = self.lexicon.parts_of_speech.get(self.head) == "p"
        for term, suffixes in _SUFFIXES.items():
            if term in self.terms:
                for word, quality in suffixes:
                    yield (word,), Source.TYPE, quality * fit * (0.8 if plural else 1.0)
        if self.type and not self._abbreviates(self.type, self.usage.type):
            quality = (FAIR if len(self.words) < 3 else PASSABLE) * fit
            yield self.type[-1:], Source.TYPE, quality
            for words, _, alike in self._listed(self.lexicon.same, self.type[-1], Source.TYPE):
                yield words, Source.TYPE, quality * alike * 0.9
        if len(self.value) > 1 and self.value[-2] == self.head and self._noun(self.value[-1]):
            yield self.value[-1:], Source.VALUE, GOOD
        if {"@index", "int"} <= self.terms and _POSITIONS.isdisjoint(self.words):
            yield from ((("index",), Source.SITUATION, FAIR), (("idx",), Source.SITUATION, 0.7))
        if self.usage.source and self.verb not in _GETTERS and self.verb in self.lexicon.verbs:
            yield ("result",), Source.FILLER, FILLER
        if "#many" in self.terms:
            yield (
                ("values" if self.terms & {"int[]", "double[]", "float[]", "long[]"} else "items",),
                Source.FILLER,
                FILLER,
            )
        elif self.terms.isdisjoint(("#object", "#map", "#error")):
            yield from ((("value",), Source.FILLER, FILLER * 1.1), (("val",), Source.FILLER, FILLER))
        else:
            for word, quality in (("instance", FILLER), ("obj", FILLER * 0.95), ("ref", FILLER * 0.8)):
                yield (word,), Source.FILLER, quality

    def _qualifiers(self) -> Iterator[Edit]:
        yield from self._listed(self.lexicon.before, self.head, Source.LISTED)
        for words, source, quality in self._listed(self.lexicon.verbs, self.verb, Source.VALUE):
            yield words, source, quality * 0.85
        for term, prefixes in _PREFIXES.items():
            if term in self.terms:
                yield from (((word,), Source.SITUATION, quality) for word, quality in prefixes)
        if {"@computed", "#number"} <= self.terms:
            yield from ((("computed",), Source.SITUATION, 0.55), (("calculated",), Source.SITUATION, 0.5))
        if "@counter" in self.terms and self.lexicon.is_word(self.head):
            yield from ((("current",), Source.SITUATION, 0.7), (("cur",), Source.SITUATION, PASSABLE))
        if "@test" in self.terms and self.terms & {"@new", "@literal"} and self.words[0] not in ("expected", "actual"):
            yield from ((("test",), Source.SITUATION, 0.72), (("sample",), Source.SITUATION, 0.55))
        for label, source in ((self.type, Source.TYPE), (self.value, Source.VALUE)):
            if self._ends_like(label):
                rest = label[: -len(self.words)]
                if rest[-1] not in _VAGUE_TYPES and self.lexicon.parts_of_speech.get(rest[-1]) != "f":
                    yield from ((rest[-1:], source, GOOD), (rest[-2:], source, FAIR), (rest[:1], source, PASSABLE))
        owner = self._spelled(self.usage.owner)
        if self.usage.owner[:1].islower() and owner and self.value and self.lexicon.alike(self.value[-1], self.head):
            if _VAGUE_OWNERS.isdisjoint(owner) and self._noun(owner[-1]):
                yield owner[-2:], Source.OWNER, FAIR

    def _from_type(self) -> Iterator[Edit]:
        conventional = list(self._listed(self.lexicon.types, self.usage.type, Source.TYPE))
        if any(words == self.words for words, _, _ in conventional) or self._abbreviates(self.type, self.usage.type):
            fit = 1.0
        elif self.key in _BLAND or self.opaque:
            fit = 0.75
        else:
            return
        for words, source, quality in conventional:
            yield words, source, quality * fit
        if self.type:
            for words, quality in ((self.type[-4:], 0.9), (self.type[-2:], 0.9), (self.type[-1:], 0.88)):
                yield words, Source.TYPE, quality * fit
                for short, _, alike in self._listed(self.lexicon.same, words[-1], Source.TYPE):
                    yield words[:-1] + short, Source.TYPE, quality * fit * alike * 0.9

    def _from_value(self) -> Iterator[Edit]:
        if self.value and len(self.value) <= 3 and self._noun(self.value[-1]) and "#bool" not in self.terms:
            if (
                self._abbreviates(self.value, self.usage.owner[:1] + "_".join(("", *self.value)))
                and self.words != self.value[-len(self.words) :]
            ):
                yield self.value, Source.VALUE, GOOD
            elif self.verb == "get" and (self.key in _BLAND or self.opaque):
                yield self.value, Source.VALUE, 0.75

    def _from_collection(self) -> Iterator[Edit]:
        element = self._element()
        if self._abbreviates(element, self.usage.among):
            yield element, Source.COLLECTION, GOOD
        elif element and (self.key in _BLAND or self.opaque):
            yield element, Source.COLLECTION, FAIR

    def _index_names(self) -> Iterator[Edit]:
        if len(self.key) == 1 or self.key in ("index", "idx"):
            among = self._spelled(self.usage.among)
            if among[-1:] == ("count",):
                element = among[among[0] == "get" : -1][-2:]
            else:
                element = self._element()
            if element:
                yield (*element, "index"), Source.COLLECTION, 0.85
                yield (*element, "idx"), Source.COLLECTION, FAIR

    def _element(self) -> Words:
        """What one element of the variable's collection is called."""
        among = self._spelled(self.usage.among)
        among = among[among[:1] in (("get",), ("all",), *_COUNTS) :]
        if len(among) > 1 and among[-1] in ("list", "array", "set") and self._noun(among[-2]):
            return (*among[-3:-2], self.lexicon.singular(among[-2]) or among[-2])
        one = self.lexicon.singular(among[-1]) if among else None
        modifier = tuple(word for word in among[-2:-1] if self.lexicon.parts_of_speech.get(word) in ("n", "a"))
        return (*modifier, one) if one else ()

    def _rephrased(self) -> Iterator[Edit]:
        for words, quality in self._phrasings():
            yield words, Source.REPHRASED, quality

    def _phrasings(self) -> Iterator[tuple[Words, float]]:
        words, head, terms = self.words, self.head, self.terms
        one = self.lexicon.singular(head)
        many = self.lexicon.plural(words[-2]) if len(words) > 1 else None
        for count in _COUNTS:
            if "#int" in terms and words[: len(count)] == count and (things := words[len(count) :]):
                yield from (((*form, *things), 0.85) for form in (("num",), ("number", "of")))
                yield ("n", *things), PASSABLE
                if one:
                    yield from (((*things[:-1], one, "count"), GOOD), ((*things[:-1], one, "cnt"), PASSABLE))
        if many and head in ("count", "cnt") and len(words) <= 3 and self._noun(words[0]):
            yield from ((("num", *words[:-2], many), GOOD), (("number", "of", *words[:-2], many), FAIR))
        if "#many" in terms:
            if many and head in ("list", "array", "arr", "set"):
                yield (*words[:-2], many), GOOD
            for term, word in (("#list", "list"), ("#array", "array"), ("#array", "arr"), ("#set", "set")):
                if one and term in terms:
                    yield (*words[:-1], one, word), 0.7 if word == "arr" else 0.9
        if len(words) == 2 and self._noun(words[0]) and head in ("index", "size", "length", "name", "type"):
            yield (head, "of", words[0]), 0.5
        if len(words) == 2 and words[0] in ("min", "max", "total") and self._noun(head):
            yield words[::-1], 0.5
        if len(words) == 2 and "#number" in terms and ({"x", "y", "z"} & set(words)) and len(self.key) > 3:
            yield words[::-1], 0.7
        if len(words) > 1 and words[0] in ("is", "the", "my", "an") and self.lexicon.is_word(words[1]):
            yield words[1:], FAIR
        if len(words) > 1 and "#bool" in terms and words[0] in ("is", "has", "was"):
            yield (*words[1:], "flag"), 0.5 if words[0] == "is" else 0.35
            if words[0] == "has" and self._noun(head):
                yield from (((*words[1:], "present"), 0.62), (("contains", *words[1:]), 0.55))

    def _listed(self, table: Table, key: str, source: Source) -> Iterator[Edit]:
        return ((option.words, source, option.quality) for option in applicable(table, key, self.terms))

    def _spelled(self, label: str) -> Words:
        """A label's last words, back to any fragment that would make a non-word of a name."""
        words = reversed(split(label) if label.isascii() else ())
        return tuple(takewhile(lambda word: self.lexicon.is_word(word) or _WORDLIKE.fullmatch(word), words))[::-1]

    def _noun(self, word: str) -> bool:
        return self.lexicon.parts_of_speech.get(word, "n") in ("n", "p")

    def _ends_like(self, label: Words) -> bool:
        return len(label) > len(self.words) and all(map(self.lexicon.alike, label[::-1], self.words[::-1]))

    def _abbreviates(self, label: Words, spelling: str) -> bool:
        """Whether the name is only short for the label: its last words, their start, or some of its initials."""
        if not label:
            return False
        if len(label) >= len(self.words) and all(map(self.lexicon.alike, label[::-1], self.words[::-1])):
            return True
        initials = "".join(word[0] for word in split(spelling))
        return self.opaque and (_within(self.head, initials) or label[-1].startswith(self.head))


def _within(short: str, long: str) -> bool:
    letters = iter(long)
    return all(letter in letters for letter in short)


def _shortens(first: str, second: str) -> bool:
    """Whether one word is an abbreviation of the other."""
    return first[0] == second[0] and _within(*sorted((first, second), key=len))
