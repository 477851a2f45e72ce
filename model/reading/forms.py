"""The forms in which code is found, and the hashes by which class files are screened."""

from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from model.features.traits import screen_hashes, top_class_in, top_class_of
from model.java.classfile import is_class_file, read_constants
from model.java.program import JavaFile
from model.java.source import UnreadableError


class Form(StrEnum):
    SOURCE = "source"  # a Java file, with the methods that are commented out in it
    TEXT = "text"  # anything else that may hold Java: a note, a patch, a mail
    COMPILED = "compiled"  # a class file


def form_of(path: str, content: bytes) -> Form:
    if is_class_file(content):
        return Form.COMPILED
    return Form.SOURCE if path[-5:].lower() == ".java" else Form.TEXT


def class_hashes(content: bytes) -> NDArray[np.uint32]:
    """What a class file is screened by. It has none if its constants are damaged."""
    try:
        name, texts = read_constants(content)
    except UnreadableError:
        return np.empty(0, np.uint32)
    return np.array(screen_hashes([top_class_in(name)], texts), np.uint32)


def source_class_hashes(file: JavaFile) -> NDArray[np.uint32]:
    """What to register, so that the classes compiled from this file pass the screen."""
    classes = {top_class_of(file, member) for member in file.members}
    names = (function.name for function in file.functions if not function.name.startswith(b"<"))
    return np.array(sorted(set(screen_hashes(classes, names))), np.uint32)
