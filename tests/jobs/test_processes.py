import os
import signal
from pathlib import Path

import pytest

from jobs.evaluate import evaluate_entries, java_entries
from jobs.processes import processes_for
from model.errors import ScannerError
from model.marking.embedder import Embedder

LIBRARY = Path(__file__).parents[2] / "examples" / "library"
LARGE = 1 << 30


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr("jobs.processes.usable_cores", lambda: 2)


def process_and_proposer(embedder):
    return os.getpid(), embedder.candidate_finder.proposer


def refuse(_):
    raise ScannerError("refused")


@pytest.mark.parametrize(("size", "method"), [(0, "fork"), (LARGE, "fork"), (LARGE, "spawn")])
def test_a_replaced_proposer_reaches_whichever_process_runs_the_task(monkeypatch, size, method):
    monkeypatch.setattr("jobs.processes._START", method)
    monkeypatch.setattr("model.marking.embedder.Proposer", lambda _: "rules")
    with processes_for(Embedder(), size) as start:
        process, proposer = start(process_and_proposer)()
        with pytest.raises(ScannerError, match="refused"):
            start(refuse)()
    assert (process == os.getpid(), proposer) == (size == 0, "rules")


def interrupt(_):
    signal.raise_signal(signal.SIGINT)


def test_ctrl_c_ends_a_running_task():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a run in the background ignores it
    try:
        with processes_for(Embedder(), LARGE) as start, pytest.raises(KeyboardInterrupt):
            start(interrupt)()
    finally:
        signal.signal(signal.SIGINT, before)


def test_several_processes_give_the_same_evaluation_as_one(monkeypatch):
    def evaluate():
        study = evaluate_entries(Embedder(), java_entries([LIBRARY], []), False, 1, None, False, lambda *_: None)
        del study.figures["times"]
        return study

    alone = evaluate()
    monkeypatch.setattr("jobs.processes._BYTES_PER_PROCESS", 1)
    monkeypatch.setattr("model.evaluation.study._FILES_PER_TASK", 3)
    assert evaluate() == alone
    assert alone.figures["default_mark"]["names_changed"] > 0
