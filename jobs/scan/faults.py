"""What every kind of worker has in common: how it fails, and what it must not be told."""

HUNG_SECONDS = 120  # a batch takes well under a second, but some broken input keeps the parser busy for hours
SECRETS = ("GITHUB_TOKEN", "GH_TOKEN", "SCANNER_DB", "PGPASSWORD")


class WorkerError(Exception):
    """A worker failed on a batch. Another attempt, or one without some file, may succeed."""

    @staticmethod
    def died() -> "WorkerError":
        return WorkerError(f"its worker died, or passed the limit of {HUNG_SECONDS} s")

    @staticmethod
    def raised(error: BaseException) -> "WorkerError":
        return WorkerError(f"reading it failed with {type(error).__name__}")
