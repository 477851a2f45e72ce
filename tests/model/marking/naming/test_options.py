import random
import re
from pathlib import Path

import numpy as np
import pytest

from model.evaluation.wording import is_filler
from model.features.release import Registered
from model.marking.naming.costs import WEIGHTS
from model.marking.naming.delivered import DeliveredNames
from model.marking.naming.habits import Habits
from model.marking.naming.signs import MemberSigns, WordSigns, WorkSigns
from model.marking.sites import costed_sites
from tests.model.marking.works import registered

SOURCES = [path.read_bytes() for path in sorted(Path(__file__).parents[4].glob("examples/library/**/*.java"))]
GOOGLE = re.compile(rb"[a-z]([a-z0-9][a-zA-Z0-9]*)?")


@pytest.fixture(scope="module")
def plans(embedder):
    return embedder.plan(SOURCES, habits=Habits.of(SOURCES))


def others(embedder, body, fields="", work=None):
    """Each variable's other options, with their costs."""
    source = f"class A {{ {fields} void run(Path path, int limit) {{ {body} }} }}".encode()
    [plan] = embedder.plan([source], habits=work and Habits.of([source, work]))
    return {
        variable.name.decode(): {name.decode(): cost for name, cost, _ in options.values() if cost}
        for variable, options in zip(plan.file.variables, plan.options, strict=True)
    }


def option_names(plans):
    return {(n, row, o.name) for n, p in enumerate(plans) for row, each in enumerate(p.options) for o in each.values()}


def test_a_carrier_keeps_its_own_name_at_no_cost_and_most_have_others(plans):
    sizes = []
    for plan in plans:
        rows = zip(plan.file.variables, plan.options, plan.reading.variables["symbol"], strict=True)
        for variable, options, symbol in rows:
            if not variable.carrier:
                assert options == {}
                continue
            assert (variable.name, 0, symbol) in options.values()
            for name, cost, _ in (option for option in options.values() if option.name != variable.name):
                assert cost > 0
                assert GOOGLE.fullmatch(name)
                assert not is_filler(variable.name.decode(), name.decode())
            sizes.append(len(options))
    assert np.mean(sizes) > 1.8


def test_any_choice_of_options_is_the_same_program_and_reads_back(embedder, plans):
    rng = random.Random(0)
    files = list(map(costed_sites, plans))
    for _ in range(5):
        wanted = [np.array([rng.choice(list(edits) or [0]) for edits in file.edits], np.uint8) for file in files]
        assert not any(file.refused for file in embedder.write(files, wanted))


def test_variables_of_different_names_never_share_an_option(plans):
    for plan in plans:
        options = dict(zip(plan.file.variables, plan.options, strict=True))
        for member in plan.file.members:
            pairs = {(o.name, v.name) for f in member.functions for v in f.variables for o in options[v].values()}
            assert len(pairs) == len(dict(pairs))


def test_options_do_not_depend_on_the_batch(embedder, plans):
    habits = Habits.of(SOURCES)
    assert option_names(embedder.plan([source], habits=habits)[0] for source in SOURCES) == option_names(plans)


def test_the_names_of_an_earlier_release_stay_options_when_the_works_habits_move(embedder, plans):
    files = {str(number): costed_sites(plan) for number, plan in enumerate(plans)}
    files = {path: file.weighed(np.isfinite(file.costs).astype(np.uint8)) for path, file in files.items()}
    delivered = DeliveredNames([Registered.from_bytes(registered(files))])
    moved = Habits.of([b"class Other { void f() { String outcome = g(); int position = 0; } }"] * 50)
    assert not option_names(plans) <= option_names(embedder.plan(SOURCES, habits=moved))
    assert option_names(plans) <= option_names(embedder.plan(SOURCES, habits=moved, delivered=delivered))


def test_a_name_that_the_work_uses_costs_less(embedder):
    body = "StringBuilder sb = new StringBuilder(); sb.append(path);"
    plain = others(embedder, body)["sb"]
    name = max(plain, key=plain.get)
    assert others(embedder, body, work=f"StringBuilder {name};".encode() * 9)["sb"][name] < plain[name]


@pytest.mark.parametrize(
    "field", ["int {};", "static class B {{ Object a, {} = 1; }}", "record R(int {}) {{}}", "enum E {{ X; int {}; }}"]
)
def test_no_option_hides_a_field(embedder, field):
    body = "StringBuilder sb = new StringBuilder(); sb.append(path);"
    name = min(others(embedder, body)["sb"])
    assert name not in others(embedder, body, field.format(name))["sb"]


def test_the_default_mark_has_the_same_options_without_palettes(embedder, plans):
    quick = embedder.plan(SOURCES, habits=Habits.of(SOURCES), palettes=False)
    assert option_names(quick) == option_names(plans)
    assert not any(palette for plan in quick for palette in plan.palettes)


def test_every_sign_has_been_fitted():
    signs = [*WordSigns._fields, *MemberSigns._fields, *WorkSigns._fields]
    assert set(signs) <= {line.split("\t")[0] for line in WEIGHTS.read_text().splitlines()}
