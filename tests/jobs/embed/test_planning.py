from pathlib import Path

import numpy as np

from jobs.embed.planning import Planner
from model.marking.embedder import Embedder
from model.marking.naming.delivered import DeliveredNames
from model.marking.naming.habits import Habits
from model.marking.sites import costed_sites
from model.reading.readings import Unread

SOURCES = [path.read_bytes() for path in sorted(Path(__file__).parents[3].glob("examples/library/**/*.java"))]


def test_several_processes_find_the_same_sites_as_one(monkeypatch):
    monkeypatch.setattr("jobs.processes.usable_cores", lambda: 2)
    planner, embedder = Planner(False, Habits.of(SOURCES), DeliveredNames(), False, costed_sites), Embedder()
    *alone, _ = planner.plan(embedder, [[*SOURCES, bytes(100)]], size=0)
    *shared, binary = planner.plan(embedder, [[text] for text in (*SOURCES, bytes(100))], size=1 << 30)
    assert isinstance(binary, Unread)
    assert sum(file.carriers for file in alone) > 50
    for one, other in zip(alone, shared, strict=True):
        assert (one.carriers, one.kept.edits) == (other.carriers, other.kept.edits)
        assert np.array_equal(one.kept.sites, other.kept.sites)
        assert np.array_equal(one.kept.costs, other.kept.costs)
