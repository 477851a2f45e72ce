"""Getting outcomes for more blobs than are held at once."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing

import pytest

from jobs.scan.outcomes import NOTHING, BatchResult, Lost, Screened
from jobs.scan.screening import ScreeningMethod
from jobs.scan.store import Store
from jobs.scan.work import Work

METHOD = ScreeningMethod([])
BLOBS = [f"{number:02x}" for number in range(100)]
NOTED = Screened(unread=[("", "damaged")])


class Workers:
    """Each batch takes a second, and only the first and the last blob hold anything."""

    def __init__(self):
        self.blobs = []

    def read(self, source, blobs, method):
        self.blobs += blobs
        done = Future()
        done.set_result(BatchResult([NOTED if blob in (BLOBS[0], BLOBS[-1]) else NOTHING for blob in blobs], 1))
        return done


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr("jobs.scan.work.SCREEN_BATCH_FILES", 5)
    monkeypatch.setattr("jobs.scan.work._SCREENED_AHEAD", 10)
    with closing(Store(tmp_path / "readings.sqlite")) as store:
        yield store


def screened(work):
    return work.outcomes(METHOD, ((blob, 1) for blob in BLOBS), lambda blobs: [(None, blobs)], lambda *_: None)


def test_threads_screen_each_blob_once_and_each_gets_all_that_was_found(store):
    workers = Workers()
    with ThreadPoolExecutor(4) as threads:
        answers = list(threads.map(screened, [Work(workers, store, 1000) for _ in range(4)]))
    assert answers == [{BLOBS[0]: NOTED, BLOBS[-1]: NOTED}] * 4
    assert sorted(workers.blobs) == BLOBS


def test_past_the_time_limit_every_blob_that_is_not_stored_is_lost(store):
    store.put(METHOD, {BLOBS[-2]: NOTHING, BLOBS[-1]: NOTED})
    outcomes = screened(Work(workers := Workers(), store, 1.5))
    lost = dict.fromkeys(BLOBS[10:-2], Lost("not reached within the time limit of 1.5 s"))
    assert outcomes == {BLOBS[0]: NOTED, BLOBS[-1]: NOTED} | lost
    assert workers.blobs == BLOBS[:20]
