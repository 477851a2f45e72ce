"""How a worker fails, whether it is one of Ray's or a plain process."""

HUNG_SECONDS = 120  # a batch takes well under a second, but some broken input keeps the parser busy for hours


class WorkerError(Exception):
    """A worker failed on a batch. Another attempt, or one without some file, may succeed."""

    @staticmethod
    def died() -> "WorkerError":
        return WorkerError(f"its worker died, or passed the limit of {HUNG_SECONDS} s")

    @staticmethod
    def raised(error: BaseException) -> "WorkerError":
        return WorkerError(f"reading it failed with {type(error).__name__}")
