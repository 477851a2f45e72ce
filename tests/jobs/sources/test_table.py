"""The table of file versions, against the same operations on plain lists."""

from itertools import chain
from random import Random

import numpy as np
import pytest

from jobs.sources.listing import File, Listing
from jobs.sources.table import FileTable

BLOBS = [digit * length for digit in "09af" for length in (40, 64)]


@pytest.mark.parametrize("seed", range(30))
def test_merged_tables_answer_as_lists_of_files_do(seed, monkeypatch):
    monkeypatch.setattr("jobs.sources.table._ROWS_AT_ONCE", 3)
    random, sizes = Random(seed), {blob: size for size, blob in enumerate(BLOBS)}
    lists = [
        [File(random.choice(["b", "a/\udcff", "A.java"]), random.choice(BLOBS), None) for _ in range(count)]
        for count in random.choices([0, 0, 2, 9], k=3)
    ]
    tables = [FileTable.of(Listing(files, sizes)) for files in lists]
    tables[0].at_tip[:] = False
    table = FileTable.merged(tables)
    files = [file._replace(at_tip=file in lists[1] + lists[2]) for file in dict.fromkeys(chain(*lists))]
    assert table.listing().files == files
    assert table.holds(BLOBS).tolist() == [any(file.blob == blob for file in files) for blob in BLOBS]
    for wanted in [], random.sample(BLOBS, 3):
        assert table.rows_of(wanted).tolist() == [file.blob in wanted for file in files]
    by_path = {file.blob: sizes[file.blob] for file in sorted(files, key=lambda file: file.path)}
    assert list(table.blobs_and_sizes(table.one_for_each_blob(np.ones(len(table), bool)))) == list(by_path.items())
