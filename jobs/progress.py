"""How a job reports its progress to whoever shows it."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Is told a stage, how much of it is done, and its size."""
