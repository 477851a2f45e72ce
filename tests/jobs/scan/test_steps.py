"""A worker's steps."""

from dataclasses import replace

from jobs.scan import steps
from jobs.scan.outcomes import GONE, NOTHING, Screened
from jobs.scan.screening import ScreeningMethod
from jobs.sources.archives import UNSUPPORTED
from jobs.sources.listing import blob_id
from jobs.sources.repository import Repository
from tests.jobs.sources.repos import Repo


def test_blobs_that_are_screened_in_parts_keep_their_order_and_a_lost_one_is_not_clean(tmp_path, monkeypatch):
    monkeypatch.setattr("jobs.sources.listing.SCAN_BATCH_FILES", 2)
    contents = {"packed": b"Rar!\x1a", "plain": b"text", "other": b"more"}
    repo = Repo(tmp_path / "r", contents)
    repo.write({"packed": None, "edited": b"before"})
    source = Repository.local(repo.path, True, 60, tmp_path / "scratch")
    source.table()
    repo.write({"edited": b"after"})
    blobs = source.locate([blob_id(content) for content in (b"before", *contents.values())])
    expected = [GONE, Screened([], [("", UNSUPPORTED)]), NOTHING, NOTHING]
    assert steps.screen(ScreeningMethod([]), blobs).outcomes == expected
    assert steps.screen(ScreeningMethod([]), replace(blobs, on_disk={})).outcomes == expected
