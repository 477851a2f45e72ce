"""The scan. The way in is `job.open_job`, which calls `repository.scan_repository` for each entry and records it.

`screening` opens and screens blobs, `selection` picks the files to extract, and `method` turns their bytes into
readings. `work` gets those `outcomes` from the `store`, which keeps them between runs, or from the `workers`.
They run the same `steps` on Ray (`ray/`) or, for a small scan, in plain processes (`local/`).
"""
