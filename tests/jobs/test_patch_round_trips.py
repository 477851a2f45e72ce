"""Random changes that copy, move and split methods bring nothing of the mark back to the original."""

from pathlib import Path
from random import Random

import pytest

from benchmarks.patches import traces
from model.marking.sites import costed_sites
from model.marking.weighing import weigh
from model.patching.refusal import UntranslatableError
from model.patching.translate import translate
from model.patching.trees import TreePair
from model.reading.analysis import analyse

LIBRARY = Path(__file__).parents[2] / "examples/library"


def methods_of(text):
    """For each method with statements on lines of their own: its header's lines, its statements, and its last line."""
    for member in analyse(text).members:
        body = member.node.child_by_field_name("body")
        if member.node.type == "method_declaration" and body.named_children:
            starts = [body.start_point[0] + 1, *(each.end_point[0] + 1 for each in body.named_children)]
            if starts == sorted(set(starts)) and starts[-1] <= body.end_point[0]:
                parts = zip(starts, starts[1:], body.named_children, strict=False)
                statements = [(range(a, b), node.type == "local_variable_declaration") for a, b, node in parts]
                yield range(member.node.start_point[0], starts[0]), statements, body.end_point[0]


def random_change(tree, random):
    """A path, and the path and the number of each line that it then has. Marking keeps every line in its place."""
    methods = {path: found for path in random.sample(sorted(tree), 4) if (found := list(methods_of(tree[path])))}
    path = random.choice(sorted(methods))
    slots = [[(path, number)] for number in range(tree[path].count(b"\n") + 1)]
    for _ in range(random.randint(1, 3)):
        source = random.choice([path, random.choice(sorted(methods))])
        header, statements, last = random.choice(methods[source])
        head = statements[: random.randint(1, len(statements))]
        kept = [number for lines, declares in head if declares or random.random() < 0.5 for number in lines]
        if source == path and random.random() < 0.4:  # split it, and declare its variables again
            place, lines = head[-1][0][-1], [last, *header, *kept]
        else:
            place, lines = random.choice(methods[path])[2], [*header, *kept, last]
        slots[place] += [(source, number) for number in lines]
    if random.random() < 0.3:
        header, _, last = random.choice(methods[path])
        if all(len(slot) == 1 for slot in slots[header.start : last]):
            slots[header.start : last + 1] = [slots[last][1:]]
    return path, [line for slot in slots for line in slot]


def changed(tree, lines):
    split = {path: tree[path].split(b"\n") for path in {path for path, _ in lines}}
    return b"\n".join(split[path][number] for path, number in lines)


def trials(original, copy, random, count):
    """The traces that come back from each change: made in the copy, or made in the original and sent there."""
    forward, backward = TreePair(original, copy), TreePair(copy, original)
    for _ in range(count):
        path, lines = random_change(original, random)
        real = changed(original, lines)
        sent = translate(original[path], copy[path], real, forward).text
        for marked in changed(copy, lines), sent:
            try:
                yield traces(real, marked, translate(copy[path], original[path], marked, backward).text)
            except UntranslatableError:
                yield None


@pytest.mark.parametrize("seed", range(3))
def test_nothing_of_the_mark_comes_back(embedder, seed):
    original = {path.name: path.read_bytes() for path in sorted(LIBRARY.rglob("*.java"))}
    files = weigh(dict(zip(original, map(costed_sites, embedder.plan(list(original.values()))), strict=True)))
    random = Random(seed)
    key = random.randbytes(16)
    copy = {path: file.render(file.choose(key)) for path, file in files.items()}
    found = list(trials(original, copy, random, 20))
    assert [each for each in found if each] == []
    assert found.count(None) <= len(found) / 5  # most are code that is copied away from its fields
