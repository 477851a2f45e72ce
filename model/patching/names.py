"""Chooses the name that each variable of a patched file has in the target."""

from collections import Counter
from itertools import count

from model.features.facts import Kind
from model.features.spellings import Spelling
from model.java.program import Frozen, Member, Variable
from model.patching.origins import SURELY_COPIED, Origin, is_unchanged
from model.patching.outline import Outline, variables_of
from model.patching.pairs import Direction, FilePair
from model.patching.refusal import UntranslatableError
from model.patching.scopes import is_certain, plain_uses, scope_of
from model.patching.tokens import WORD
from model.patching.trees import TreePair


class Naming:
    """`names` has every variable. `qualified` are the tokens of fields that need `this.`, or a name would hide them."""

    def __init__(self, patched: Outline, own: FilePair, origins: list[Origin | None], trees: TreePair) -> None:
        self.patched, self.own, self.origins, self.trees = patched, own, origins, trees
        self.to_copy = trees.direction is Direction.TO_COPY
        self.names: dict[Variable, bytes] = {}
        self.qualified: set[int] = set()
        self.followed = {v: found for v in patched.file.variables if (found := self._follow(v))}
        surviving = {old for _, old in self.followed.values()}
        self.removed = [variable for variable in own.names if variable not in surviving]
        for member in patched.file.members:
            for variable in variables_of(member):
                self.names[variable] = self._allowed(variable, self._wanted(variable, member))
            while clash := self._first_clash(member):
                self._settle(member, *clash)

    def _follow(self, variable: Variable) -> tuple[FilePair, Variable] | None:
        """The variable of the same name that most of its occurrences come from. Its declaration counts double."""
        votes: Counter[tuple[FilePair, Variable]] = Counter()
        for offset in variable.offsets:
            index = self.patched.token_at(offset)
            origin = self.origins[index] if self.patched.starts[index] == offset else None
            old = origin and origin.pair.source.variable_at.get(origin.pair.source.starts[origin.token])
            if origin and old and old.name == variable.name:
                weak = variable.kind is Kind.PARAMETER and old.kind is not Kind.PARAMETER
                if not weak or origin.strength >= SURELY_COPIED:
                    votes[origin.pair, old] += origin.strength * (2 if offset == variable.offsets[0] else 1)
        return votes.most_common(1)[0][0] if votes else None

    def _wanted(self, variable: Variable, member: Member) -> bytes:
        if variable in self.followed:
            pair, old = self.followed[variable]
            if pair is self.own or self.to_copy:
                return pair.names[old]
            if pair.names[old] != old.name:
                return self._unlike_the_mark(pair.names[old], member)
        namesakes = [old for old in self._old_variables(member) if old.name == variable.name]
        rewritten = [old for old in namesakes if old in self.removed]
        if rewritten:
            return self.own.names[rewritten[0]]
        if self.to_copy:
            return variable.name
        if variable.kind is Kind.PARAMETER:
            return self._parameter_name(variable)
        # New code in a copy may borrow a name from the code around it.
        if namesakes and all(self.own.names[old] != old.name for old in namesakes):
            return self.own.names[namesakes[0]]
        if self.own.is_only_in_source(variable.name):
            return self.own.renames[variable.name]
        return self._unlike_the_mark(self.trees.counterpart(variable.name), member)

    def _parameter_name(self, parameter: Variable) -> bytes:
        """Its own name. If a new call passes a marked variable of that name, it may be named after that one."""
        for variable, (pair, old) in self.followed.items():
            if variable.name == parameter.name != pair.names[old] and self.own.is_only_in_source(variable.name):
                uses = (at for at in variable.offsets if not is_unchanged(self.origins[self.patched.token_at(at)]))
                if any((call := self.patched.node_at(at).parent) and call.type == "argument_list" for at in uses):
                    raise self._refusal(parameter, "it has become a parameter")
        return parameter.name

    def _unlike_the_mark(self, name: bytes, member: Member) -> bytes:
        """A name from another file of the original, with a number if in this file only the mark spells it."""
        return self._numbered(name, member) if self.own.is_only_in_source(name) else name

    def _numbered(self, name: bytes, member: Member) -> bytes:
        code = member.record_header + b" " + self.patched.text[slice(*member.node.byte_range)]
        taken = {*WORD.findall(code), *(self.names.get(v) for v in variables_of(member)), *self.own.renames}
        return next(fresh for number in count(2) if (fresh := b"%s%d" % (name, number)) not in taken)

    def _old_variables(self, member: Member) -> list[Variable]:
        """The variables of the member that this one was before the patch."""
        source = self.own.source
        origins = self.origins[slice(*map(self.patched.token_at, member.node.byte_range))]
        offsets = [source.starts[origin.token] for origin in origins if origin and origin.pair is self.own]
        old = source.member_near(sorted(offsets)[len(offsets) // 2]) if offsets else None
        same_name = old and old.functions[0].name == member.functions[0].name
        return variables_of(old) if old and same_name else []

    def _allowed(self, variable: Variable, name: bytes) -> bytes:
        """A name that shows in class files, or cannot be changed safely, must be the original's in both trees."""
        if name == variable.name:
            return name
        old = self.followed[variable][1] if variable in self.followed else None
        new_parameter = variable.kind is Kind.PARAMETER and not (old and old.kind is Kind.PARAMETER)
        free = variable.frozen in (None, Frozen.COMMENTED) and not new_parameter
        if self.to_copy:
            return name if free else variable.name
        if free or (self.trees.direction is Direction.TO_ORIGINAL and self._can_rename(variable)):
            return name
        raise self._refusal(variable, variable.frozen or "it has become a parameter")

    def _can_rename(self, variable: Variable) -> bool:
        return variable.frozen is not Frozen.BOUND and is_certain(self.patched, variable)

    def _first_clash(self, member: Member) -> tuple[Variable, Variable | None] | None:
        """A renamed variable, and the one whose name it would have, or None where it would hide a field."""
        variables = variables_of(member)
        for variable in variables:
            name = self.names[variable]
            if name == variable.name:
                continue
            for other in variables:
                if other is not variable and self.names[other] == name and self._overlap(variable, other):
                    return variable, other
            if not self.qualified.issuperset(plain_uses(self.patched, variable, name)):
                return variable, None
        return None

    def _overlap(self, one: Variable, other: Variable) -> bool:
        if one.name == other.name and one.kind is Kind.PATTERN:
            return False  # they share a name already, so the scope is narrower than it looks
        first, second = scope_of(one), scope_of(other)
        return first.start in second or second.start in first

    def _settle(self, member: Member, variable: Variable, other: Variable | None) -> None:
        """End one clash. A copy goes back to the original's name. In the original the newer variable gives way."""
        if self.to_copy:
            self.names[variable] = variable.name
            return
        name = self.names[variable]
        if other is None:
            fields = plain_uses(self.patched, variable, name)
            if all((index, Spelling.THIS) in self.patched.sites for index in fields):
                self.qualified.update(fields)
                return
        candidates = [v for v in (other, variable) if v and v.kind is not Kind.PARAMETER and self._can_rename(v)]
        if not candidates:
            raise self._refusal(variable, "the patch uses that name for something else")
        newer = min(candidates, key=lambda v: is_unchanged(self.origins[self.patched.token_at(v.offsets[0])]))
        self.names[newer] = self._numbered(name, member)

    def _refusal(self, variable: Variable, reason: str) -> UntranslatableError:
        new_uses = (at for at in variable.offsets if not is_unchanged(self.origins[self.patched.token_at(at)]))
        return UntranslatableError(
            f"`{variable.name.decode(errors='replace')}` has another name in the other tree, and cannot be renamed "
            f"safely, since {reason}: give it a name of its own in the patch",
            next(new_uses, variable.offsets[0]),
        )
