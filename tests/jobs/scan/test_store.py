"""The store of readings."""

from concurrent.futures import CancelledError
from contextlib import closing

import pytest

from jobs.scan.method import ReadingMethod
from jobs.scan.outcomes import NOTHING, Lost, Skipped
from jobs.scan.screening import ScreeningMethod
from jobs.scan.store import Store
from model.errors import ScannerError
from model.network.weights import Weights
from model.reading.readings import Unread

METHOD = ReadingMethod(Weights(b"weights"), False)


@pytest.fixture
def store(tmp_path):
    with closing(Store(tmp_path / "readings.sqlite")) as store:
        yield store


def known(store, blobs):
    with store.owner() as owner:
        return store.claim(METHOD, blobs, owner).known


def test_only_lasting_outcomes_are_kept(store):
    store.put(METHOD, {"aa": Unread("deep"), "bb": Skipped("pointer"), "cc": Lost("worker died")})
    assert known(store, ["aa", "bb", "cc"]) == {"aa": Unread("deep"), "bb": Skipped("pointer")}


def test_what_was_screened_is_known_before_and_after_it_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr("jobs.scan.store._MOST_WAITING", 2)
    method, outcomes = ScreeningMethod([]), dict.fromkeys(["cc", "bb", "aa"], NOTHING)
    for to_put in outcomes, []:
        with closing(Store(tmp_path / "readings.sqlite")) as store:
            for blob in to_put:
                store.put(method, {blob: NOTHING})
            with store.owner() as owner:
                claim = store.claim(method, [*outcomes, "dd"], owner)
                assert (claim.known, claim.mine) == (outcomes, ["dd"])


def test_a_thread_that_outlives_the_scan_does_not_empty_the_store(tmp_path):
    with closing(Store(tmp_path / "readings.sqlite")) as closed:
        closed.put(METHOD, {"aa": Unread("deep")})
    with pytest.raises(CancelledError):
        closed.put(METHOD, {"bb": Unread("deep")})
    with closing(Store(tmp_path / "readings.sqlite")) as store:
        assert known(store, ["aa", "bb"]) == {"aa": Unread("deep")}


def test_a_blob_has_one_reader_at_a_time_and_is_free_again_if_that_one_gives_up(store):
    with store.owner() as one, store.owner() as another:
        first, second = store.claim(METHOD, ["aa", "bb"], one), store.claim(METHOD, ["bb", "cc"], another)
        (other,) = second.others
        assert (first.mine, second.mine, other.is_set()) == (["aa", "bb"], ["cc"], False)
    with store.owner() as owner:
        third = store.claim(METHOD, ["bb"], owner)
        assert (third.mine, other.is_set()) == (["bb"], True)


def test_trimming_drops_the_oldest_and_shrinks_the_file(store, tmp_path):
    blobs = [f"{number:04x}" for number in range(400)]
    store.put(METHOD, dict.fromkeys(blobs, Unread("x" * 5000)))
    store.trim(1_000_000)
    kept = sorted(known(store, blobs))
    store.close()
    assert 100 < len(kept) < 200
    assert kept == blobs[-len(kept) :]
    assert (tmp_path / "readings.sqlite").stat().st_size <= 1_000_000


def test_a_file_that_is_no_database_starts_afresh(tmp_path):
    (tmp_path / "readings.sqlite").write_bytes(b"not a database" * 100)
    with closing(Store(tmp_path / "readings.sqlite")) as store:
        store.put(METHOD, {"aa": Unread("deep")})
        assert known(store, ["aa"]) == {"aa": Unread("deep")}


def test_a_store_that_cannot_be_opened_says_what_to_do(tmp_path):
    (tmp_path / "readings.sqlite").mkdir()
    with pytest.raises(ScannerError, match="delete that file"):
        Store(tmp_path / "readings.sqlite")


def test_whichever_sector_is_zeroed_no_wrong_reading_comes_back_and_the_right_one_is_kept_again(tmp_path):
    path = tmp_path / "readings.sqlite"
    outcomes = {f"{number:04x}": Unread(f"{number} " * 3000) for number in range(8)}
    with closing(Store(path)) as store:
        store.put(METHOD, outcomes)
    sound = path.read_bytes()
    for start in range(0, len(sound), 4096):
        path.write_bytes(sound[:start] + bytes(4096) + sound[start + 4096 :])
        with closing(Store(path)) as store:
            assert known(store, outcomes).items() <= outcomes.items()
            store.put(METHOD, outcomes)
            assert known(store, outcomes) == outcomes
