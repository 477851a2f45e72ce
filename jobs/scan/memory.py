"""Tells glibc's allocator what to do with freed memory. With another C library, nothing is done."""

import ctypes
from contextlib import suppress
from functools import cache

_TRIM_THRESHOLD, _MMAP_THRESHOLD = -1, -3  # the names in `mallopt(3)`
# Tuned on training histories. The screen's arrays fit within both.
_LARGEST_KEPT_BYTES, _MOST_KEPT_BYTES = 4 << 20, 16 << 20


@cache
def reuse_freed_memory() -> None:
    """Keep a fixed amount for reuse.

    By default the amount follows the largest block so far: too little for the screen, and too much after a large file.
    """
    with suppress(AttributeError):
        library = ctypes.CDLL(None)
        library.mallopt(_MMAP_THRESHOLD, _LARGEST_KEPT_BYTES)
        library.mallopt(_TRIM_THRESHOLD, _MOST_KEPT_BYTES)


def release_freed_memory() -> None:
    with suppress(AttributeError):
        ctypes.CDLL(None).malloc_trim(0)
