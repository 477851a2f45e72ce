"""Reads a class file's methods, what their code refers to, and their local variables. It needs no JVM.

The layout is that of chapter 4 of the Java Virtual Machine Specification. Time and memory are bounded, whatever
the file's bytes are.
"""

import re
import struct
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from model.java.source import MAX_FILE_BYTES, UnreadableError

MAGIC = b"\xca\xfe\xba\xbe"

_FIRST_VERSION = 45  # a universal binary of macOS has the same magic, and a small count in this place
# The next four were chosen by hand. The classes of real jars stay far below the budget.
_BUDGET, _COST_OF_A_USE = 8 << 20, 16  # in bytes of the constants that methods use, each time that one does
_LONGEST_TEXT = 1024  # bytes kept of a constant, since any number of instructions may refer to it
_MOST_ARGUMENTS = 8  # that are read of a bootstrap method
_UTF8, _LONG, _DOUBLE, _STRING, _METHOD_HANDLE, _INVOKE_DYNAMIC = 1, 5, 6, 8, 15, 18
_MEMBERS = (9, 10, 11)  # fields, methods and interfaces' methods
_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 9: 4, 10: 4, 11: 4, 12: 4, 15: 3, 16: 2, 17: 4, 18: 4, 19: 2, 20: 2}
_SYNTHETIC, _ENUM = 0x1000, 0x4000

_LDC, _TABLE_SWITCH = 0x12, 0xAA
_PLAIN_INSTRUCTIONS = re.compile(
    rb"(?>(?:[\x00-\x0f\x1a-\x35\x3b-\x83\x85-\x98\xac-\xb1\xbe\xbf\xc2\xc3]++|[\x10\x15-\x19\x36-\x3a\xa9\xbc]."
    rb"|[\x11\x14\x84\x99-\xa8\xbb\xbd\xc0\xc1\xc6\xc7]..|\xc4\x84....|[\xc4\xc5]...|[\xc8\xc9]....)*)",
    re.DOTALL,
)
"""A run of the instructions that have a fixed length and refer to no string, field or method."""
_REFERRING = {_LDC: 2, 0x13: 3, **dict.fromkeys(range(0xB2, 0xB9), 3), 0xB9: 5, 0xBA: 5}  # with their lengths
_SWITCHES = (_TABLE_SWITCH, 0xAB)
_PARAMETER_TYPE = re.compile(rb"L[^;]*;?|[BCDFIJSZ]")

MethodKey = tuple[bytes, bytes]
"""A name and a descriptor."""


class Local(NamedTuple):
    """An entry of a `LocalVariableTable`. One variable may have several."""

    line: int  # at which it got its value; 0 if the class has no line numbers
    start: int  # the offset of the first instruction in its scope
    slot: int
    name: bytes


@dataclass
class CompiledMethod:
    name: bytes
    descriptor: bytes
    synthetic: bool  # the compiler added it
    names: set[bytes] = field(default_factory=set)  # of the methods and fields that it uses
    strings: set[bytes] = field(default_factory=set)
    handles: list[MethodKey] = field(default_factory=list)  # the bodies of its lambdas, and its method references
    variables: list[Local] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)

    @property
    def parameters(self) -> int:
        return len(_PARAMETER_TYPE.findall(self.descriptor.partition(b")")[0]))


@dataclass(frozen=True)
class ClassFile:
    name: bytes  # like `com/x/Outer$Inner`
    is_enum: bool
    synthetic_fields: list[bytes]
    methods: list[CompiledMethod]  # those that have code


def is_class_file(content: bytes) -> bool:
    return content.startswith(MAGIC) and int.from_bytes(content[6:8]) >= _FIRST_VERSION


def read_class(content: bytes) -> ClassFile:
    """Raises `UnreadableError` for a file that is damaged or too large."""
    if len(content) > MAX_FILE_BYTES:
        raise UnreadableError(f"larger than the limit of {MAX_FILE_BYTES >> 20} MiB")
    try:
        return _ClassReader(content).read()
    except (LookupError, struct.error):
        raise UnreadableError("a damaged class file") from None


def read_constants(content: bytes) -> tuple[bytes, list[bytes]]:
    """A class's name and all the texts of its constant pool, several times as fast as `read_class`."""
    try:
        reader = _ClassReader(content)
        return reader.class_name(), list(reader.texts.values())
    except (LookupError, struct.error):
        raise UnreadableError("a damaged class file") from None


class _ClassReader:
    """Its methods raise `LookupError` or `struct.error` where the file is damaged."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        self.texts, self._offsets, at = _constant_pool(content)
        self._header = self._at = at
        self._budget = _BUDGET
        self._bootstraps: list[tuple[int, ...]] = []  # the arguments of each

    def class_name(self) -> bytes:
        return self._text_of(self._u2(self._header + 2))

    def read(self) -> ClassFile:
        self._at = self._header + 8 + 2 * self._u2(self._header + 6)  # past the interfaces
        fields = [name for flags, name, _, _ in self._members() if flags & _SYNTHETIC]
        members = list(self._members())
        for name, data in self._attributes():
            if name == b"BootstrapMethods":
                self._bootstraps = list(_bootstrap_arguments(data))
        methods = []
        for flags, name, descriptor, attributes in members:
            if b"Code" in attributes:
                methods.append(CompiledMethod(name, descriptor, bool(flags & _SYNTHETIC)))
                self._read_code(methods[-1], attributes[b"Code"])
        return ClassFile(self.class_name(), bool(self._u2(self._header) & _ENUM), fields, methods)

    def _u2(self, at: int) -> int:
        return self._content[at] << 8 | self._content[at + 1]

    def _text_of(self, constant: int) -> bytes:
        """The first text that a class, a string or a name and type points to."""
        return self.texts[self._u2(self._offsets[constant] + 1)]

    def _members(self) -> Iterator[tuple[int, bytes, bytes, dict[bytes, bytes]]]:
        """The flags, name, descriptor and attributes of each field, or each method, that comes next."""
        self._at += 2
        for _ in range(self._u2(self._at - 2)):
            flags, name, descriptor = struct.unpack_from(">HHH", self._content, self._at)
            self._at += 6
            yield flags, self.texts[name], self.texts[descriptor], dict(self._attributes())

    def _attributes(self) -> list[tuple[bytes, bytes]]:
        attributes, self._at = self._attributes_at(self._content, self._at)
        return attributes

    def _attributes_at(self, data: bytes, at: int) -> tuple[list[tuple[bytes, bytes]], int]:
        """The name and data of each attribute in a list, and where the list ends."""
        (count,), attributes = struct.unpack_from(">H", data, at), []
        at += 2
        for _ in range(count):
            name, length = struct.unpack_from(">HI", data, at)
            at += 6 + length
            if at > len(data):
                raise IndexError
            attributes.append((self.texts[name], data[at - length : at]))
        return attributes, at

    def _read_code(self, method: CompiledMethod, data: bytes) -> None:
        (length,) = struct.unpack_from(">I", data, 4)
        (handlers,) = struct.unpack_from(">H", data, 8 + length)
        for constant in dict.fromkeys(_constants_used(data[8 : 8 + length])):
            self._note(method, constant)
        attributes, _ = self._attributes_at(data, 10 + length + 8 * handlers)
        lines = sorted(_entries(attributes, b"LineNumberTable", ">HH"))
        starts, method.lines = [start for start, _ in lines], [line for _, line in lines]
        for start, _, name, _, slot in _entries(attributes, b"LocalVariableTable", ">HHHHH"):
            line = method.lines[max(bisect_right(starts, start - 1) - 1, 0)] if lines else 0
            method.variables.append(Local(line, start, slot, self.texts[name]))

    def _note(self, method: CompiledMethod, constant: int) -> None:
        at = self._offsets[constant]
        tag = self._content[at]
        if tag == _INVOKE_DYNAMIC:
            for argument in self._bootstraps[self._u2(at + 1)]:
                self._note_argument(method, argument)
        elif tag in _MEMBERS:
            method.names.add(self._used(self._member(at)[0]))
        else:
            self._note_argument(method, constant)

    def _note_argument(self, method: CompiledMethod, constant: int) -> None:
        at = self._offsets[constant]
        if self._content[at] == _STRING:
            method.strings.add(self._used(self._text_of(constant)))
        elif self._content[at] == _METHOD_HANDLE:
            name, descriptor = self._member(self._offsets[self._u2(at + 2)])
            method.handles.append((self._used(name), descriptor))

    def _used(self, text: bytes) -> bytes:
        self._budget -= _COST_OF_A_USE + len(text)
        if self._budget < 0:
            raise UnreadableError(f"its methods use more than the limit of {_BUDGET >> 20} MiB of constants")
        return text

    def _member(self, at: int) -> MethodKey:
        name, descriptor = struct.unpack_from(">HH", self._content, self._offsets[self._u2(at + 3)] + 1)
        return self.texts[name], self.texts[descriptor]


def _constant_pool(content: bytes) -> tuple[dict[int, bytes], dict[int, int], int]:
    """By each constant's number, the texts and the offsets of the others' tags; and where the pool ends.

    Most of the time that screening a jar takes is spent in this loop.
    """
    texts, offsets, at = {}, {}, 10
    numbers = iter(range(1, content[8] * 256 + content[9]))
    for number in numbers:
        tag = content[at]
        if tag == _UTF8:
            start = at + 3
            if high := content[at + 1]:
                at = start + high * 256 + content[at + 2]
                texts[number] = content[start : min(at, start + _LONGEST_TEXT)]
            else:
                at = start + content[at + 2]
                texts[number] = content[start:at]
        else:
            offsets[number] = at
            at += 1 + _SIZES[tag]
            if _DOUBLE >= tag >= _LONG:  # each takes two numbers
                next(numbers, None)
    return texts, offsets, at


def _entries(attributes: list[tuple[bytes, bytes]], name: bytes, layout: str) -> list[tuple[int, ...]]:
    """The rows of every table of this name."""
    return [row for each, data in attributes if each == name for row in struct.iter_unpack(layout, data[2:])]


def _bootstrap_arguments(data: bytes) -> Iterator[tuple[int, ...]]:
    at = 2
    while at < len(data):
        (count,) = struct.unpack_from(">H", data, at + 2)
        yield struct.unpack_from(f">{min(count, _MOST_ARGUMENTS)}H", data, at + 4)
        at += 4 + 2 * count


def _constants_used(code: bytes) -> Iterator[int]:
    """The constants that a method's instructions load, read, write or call."""
    at = 0
    while at < len(code) and (plain := _PLAIN_INSTRUCTIONS.match(code, at)) and (at := plain.end()) < len(code):
        operation = code[at]
        if operation in _SWITCHES:
            at = (at + 4) & ~3  # its operands are aligned
            if operation == _TABLE_SWITCH:
                low, high = struct.unpack_from(">ii", code, at + 4)
                at += 12 + 4 * max(high - low + 1, 0)
            else:
                at += 8 + 8 * struct.unpack_from(">I", code, at + 4)[0]
        else:
            yield code[at + 1] if operation == _LDC else code[at + 1] << 8 | code[at + 2]
            at += _REFERRING[operation]
