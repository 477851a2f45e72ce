"""How one scan is to run."""

from dataclasses import dataclass
from pathlib import Path

from jobs.sources.cache import DEFAULT_BYTES, DEFAULT_SECONDS, default_folder
from registry.findings.results import Depth


@dataclass(frozen=True)
class ScanSettings:
    depth: Depth = Depth.DEFAULT
    workers: int | None = None  # by default one for each core
    device: str = "auto"
    ray_address: str | None = None
    cache_dir: Path | None = None  # absolute; by default each node's own user cache
    cache_bytes: int = DEFAULT_BYTES
    time_limit: float = DEFAULT_SECONDS

    @property
    def asks_for_ray(self) -> bool:
        return bool(self.workers or self.ray_address) or self.device == "cuda"

    @property
    def cache(self) -> Path:
        return self.cache_dir or default_folder()

    @property
    def reading_bytes(self) -> int:
        return self.cache_bytes * 2 // 5  # set by judgement; clones get the rest

    @property
    def clone_bytes(self) -> int:
        return self.cache_bytes - self.reading_bytes
