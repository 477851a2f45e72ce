"""The workers of a scan that is too small to repay Ray's start: a `pool` of plain child processes."""
