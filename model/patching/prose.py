"""Names outside a variable's own uses. Comments and messages are translated. Strings and fields cannot be."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from model.java import comments
from model.java.edits import Edit, edited
from model.java.program import Variable
from model.patching.names import Naming
from model.patching.origins import is_unchanged
from model.patching.pairs import FilePair
from model.patching.refusal import UntranslatableError
from model.patching.scopes import scope_of
from model.patching.tokens import WORD

COMMENT_LINE = re.compile(rb"^[ \t/*]*(.*?)[ \t]*(?:\*/)?\r?$", re.MULTILINE)
"""The group is a line without its indentation and comment signs."""


def word_edits(text: bytes, start: int, name_for: Callable[[bytes], bytes]) -> Iterator[Edit]:
    """Edits for the words that a line of prose at offset `start` uses as code. Plain English words stay."""
    for match in WORD.finditer(text) if (named := comments.named(text)) else ():
        word = match[0]
        if word in named and (name := name_for(word)) != word:
            before, after = (part.replace(word, word.upper()) for part in (text[: match.start()], text[match.end() :]))
            if comments.named(before + word + after, {word}):
                yield Edit(start + match.start(), start + match.end(), name)


def translated_message(text: bytes, name_for: Callable[[bytes], bytes]) -> bytes:
    return edited(text, word_edits(text, 0, name_for))


def comment_edits(naming: Naming, others: list[FilePair]) -> Iterator[Edit]:
    """Edits for the comment lines that the target lacks. One that repeats a line of code gets the target's line."""
    patched, own = naming.patched, naming.own
    known = {match[1] for comment in own.target.comments for match in COMMENT_LINE.finditer(comment.text)}
    for comment in patched.comments:
        for match in COMMENT_LINE.finditer(comment.text):
            line, start = match[1], comment.start + match.start(1)
            if line in known:
                continue
            # A parameter's Javadoc is renamed with the parameter.
            documented = {at for word in WORD.finditer(line) if (at := start + word.start()) in patched.variable_at}
            pair = next((pair for pair in (own, *others) if line in pair.changed_lines), None)
            if pair and not documented:
                yield Edit(start, start + len(line), pair.changed_lines[line])
            else:
                edits = word_edits(line, start, partial(_name_at, naming, start))
                yield from (edit for edit in edits if edit.start not in documented)


def _name_at(naming: Naming, offset: int, word: bytes) -> bytes:
    """The target's name for what a word means in a comment at this offset."""
    if namesakes := [variable for variable in naming.patched.variables_near(offset) if variable.name == word]:
        return naming.names[min(namesakes, key=partial(_distance, offset))]
    if naming.to_copy or word in naming.own.target_words:
        return word
    return naming.own.renames.get(word) or naming.trees.counterpart(word)


def _distance(offset: int, variable: Variable) -> int:
    return 0 if offset in scope_of(variable) else abs(variable.offsets[0] - offset)


def refuse_fixed_names(naming: Naming) -> None:
    """Refuse a new string or field that spells a name which only the source has. Changing it changes the program."""
    patched, own = naming.patched, naming.own
    removed = {variable.name for variable in naming.removed if own.names[variable] != variable.name}
    for token, origin in zip(patched.tokens, naming.origins, strict=True):
        if is_unchanged(origin) or token.start in patched.variable_at:
            continue
        if token.text.startswith(b'"'):
            renamed = {v.name for v in patched.variables_near(token.start) if naming.names[v] != v.name}
            what, names = "string", comments.named(token.text, renamed)
        elif token.text in removed and _declares_field(naming, token.start):
            what, names = "field", {token.text}
        else:
            continue
        if leaked := sorted(names - own.target_words):
            raise UntranslatableError(
                f"a new {what} spells `{leaked[0].decode(errors='replace')}`, which is a variable's name in the "
                f"--from tree only and may be part of a mark: change the {what} in the patch",
                token.start,
            )


def _declares_field(naming: Naming, offset: int) -> bool:
    declarator = naming.patched.node_at(offset).parent
    return bool(declarator and declarator.parent and declarator.parent.type == "field_declaration")
