"""From a patched source file to the same change in the target."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from model.features.spellings import Spelling
from model.java.edits import Edit, edited
from model.java.source import UnreadableError
from model.patching.layout import with_layout_of
from model.patching.names import Naming
from model.patching.origins import SURELY_COPIED, is_unchanged, origins_of
from model.patching.outline import Outline, name_edits
from model.patching.pairs import Direction, lines_and_pairs, stripped_lines
from model.patching.prose import COMMENT_LINE, comment_edits, refuse_fixed_names
from model.patching.refusal import UntranslatableError
from model.patching.trees import TreePair, pair_of

_ANOTHER_PROGRAM = "with the other tree's names it would be another program: rename the new variables in the patch"
_BEFORE_TOKEN = {
    Spelling.THIS: ("this.", re.compile(rb"\bthis\s*\.\s*\Z")),
    Spelling.FINAL: ("final", re.compile(rb"\bfinal\b[^;(){}=]*\Z")),
}
"""What stands on its line before the token of an explicit site."""


class Translation(NamedTuple):
    text: bytes
    renames: dict[bytes, bytes]  # of the variables on the changed lines, and of those that the change removed


def translate(source: bytes, target: bytes, patched: bytes, trees: TreePair) -> Translation:
    """The target with the change from `source` to `patched`. Both are empty for a new file."""
    to_copy = trees.direction is Direction.TO_COPY
    try:
        own, outline = pair_of(source, target), Outline(patched)
    except UnreadableError as error:
        if source == target:
            return Translation(patched, {})  # it can be neither marked nor scanned
        raise UntranslatableError(f"it cannot be read as Java: {error}") from None
    added = set(lines_and_pairs(patched)).difference(lines_and_pairs(source))
    others = trees.sharing_lines(added.union(COMMENT_LINE.findall(b"\n".join(added))))
    origins = origins_of(outline, own, others, to_copy)
    naming = Naming(outline, own, origins, trees)
    if not to_copy:
        _refuse_unparsed(naming)
        _refuse_fixed_spellings(naming)
        refuse_fixed_names(naming)
    edits = [*name_edits(naming.names), *_spelling_edits(naming), *comment_edits(naming, others)]
    if not edits and source == target:
        return Translation(patched, {})
    if outline.text != patched:
        raise UntranslatableError("it is UTF-16, or has code written in Unicode escapes")
    text = with_layout_of(target, own.translated, edited(patched, edits))
    _check_same_program(outline, Outline(text))
    renames = {old.name: own.names[old] for old in naming.removed}
    for start, origin in zip(outline.starts, origins, strict=True):
        if not is_unchanged(origin) and (variable := outline.variable_at.get(start)):
            renames[variable.name] = naming.names[variable]
    return Translation(text, renames)


def _spelling_edits(naming: Naming) -> Iterator[Edit]:
    """Switch each site whose origin the target spells otherwise. A place that is no longer a site is not safe."""
    patched = naming.patched
    if not naming.qualified and not any(pair.switched for pair in {o.pair for o in naming.origins if o}):
        return
    for (index, spelling), site in patched.sites.items():
        origin = naming.origins[index]
        if spelling is Spelling.THIS and index in naming.qualified:
            yield from site.edits
        elif origin and (place := (origin.token, spelling)) in origin.pair.switched:
            respelled = origin.pair.source.sites[place].explicit != site.explicit  # by the patch itself
            if not respelled and not (spelling is Spelling.THIS and site.explicit and _is_hidden(naming, index)):
                yield from site.edits


def _is_hidden(naming: Naming, index: int) -> bool:
    """Whether a variable of its member takes the name of the field at this token."""
    token = naming.patched.tokens[index]
    return any(naming.names[variable] == token.text for variable in naming.patched.variables_near(token.start))


def _refuse_fixed_spellings(naming: Naming) -> None:
    """Refuse a `this.` or `final` of the mark, or a `this.` that it took away, where that is no longer a site.

    That happens when code moves away from its field. A `this.` that a variable of the field's name calls for is kept.
    """
    patched, lines = naming.patched, stripped_lines(naming.patched.text)
    for index, (token, origin) in enumerate(zip(patched.tokens, naming.origins, strict=True)):
        if not origin or origin.token not in origin.pair.changed_tokens:
            continue
        before = patched.text[patched.text.rfind(b"\n", 0, token.start) + 1 : token.start]
        if origin.strength < SURELY_COPIED and lines[token.line] not in origin.pair.changed_lines:
            continue
        for kind, (word, pattern) in _BEFORE_TOKEN.items():
            if (origin.token, kind) not in origin.pair.switched or (index, kind) in patched.sites:
                continue
            explicit = origin.pair.source.sites[origin.token, kind].explicit
            shadowed = any(variable.name == token.text for variable in patched.variables_near(token.start))
            kept_as_marked = explicit == bool(pattern.search(before))
            if kept_as_marked and (not shadowed if kind is Spelling.THIS else explicit):
                raise UntranslatableError(
                    f"the trees differ in the `{word}` before `{token.text.decode(errors='replace')}`, and here it "
                    f"cannot be changed safely: {'take it out' if explicit else 'add it'} in the patch",
                    token.start,
                )


def _refuse_unparsed(naming: Naming) -> None:
    """Refuse code that the patch leaves unparsed, if a name or spelling in it would have to change."""
    patched = naming.patched
    if not patched.file.source.doubts(patched.file.source.root):
        return
    for index, (token, origin) in enumerate(zip(patched.tokens, naming.origins, strict=True)):
        if origin is None:
            continue
        source = origin.pair.source
        old = source.variable_at.get(source.starts[origin.token])
        renamed = old and origin.pair.names[old] != old.name == token.text and token.start not in patched.variable_at
        kinds = (kind for kind in Spelling if (origin.token, kind) in origin.pair.switched)
        if renamed or any((index, kind) not in patched.sites for kind in kinds):
            member = patched.member_near(token.start)
            if member is None or member.node.start_byte > token.start or patched.file.source.doubts(member.node):
                raise UntranslatableError("the patched code cannot be parsed: check its syntax", token.start)


def _check_same_program(patched: Outline, result: Outline) -> None:
    """Refuse a result whose tokens differ from the patched file's, or in which a name means another variable."""
    for index, (ours, theirs) in enumerate(zip_longest(_meanings(patched), _meanings(result))):
        if ours != theirs:
            raise UntranslatableError(_ANOTHER_PROGRAM, patched.starts[min(index, len(patched.starts) - 1)])
    for function, translated in zip(patched.file.functions, result.file.functions, strict=True):
        if function.tokens != translated.tokens:
            raise UntranslatableError(_ANOTHER_PROGRAM, function.node.start_byte)


def _meanings(outline: Outline) -> Iterator[bytes | int]:
    """Each token's text, or for a variable the index of the token that declares it."""
    for token in outline.tokens:
        variable = outline.variable_at.get(token.start)
        yield outline.token_at(variable.offsets[0]) if variable else token.text.replace(b"\r\n", b"\n")
