"""What the commands do: `scan`, `embed`, `patch`, `evidence`, `extract`, `evaluate` and `train`.

`sources` opens their input, and `processes` spreads marking over the cores.
"""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]  # a job calls it with a stage's name, how much is done, and the total
