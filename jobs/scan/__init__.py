"""The scan. `repository` scans one, `job` runs many and records them, and the rest supplies Ray's workers."""
