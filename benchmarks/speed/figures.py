"""One row of the benchmark's table."""

from dataclasses import dataclass

HEADER = "| Figure | Measured | Target | Met |\n|---|---|---|---|"


@dataclass(frozen=True)
class Figure:
    name: str
    value: float | None  # None where it could not be measured
    unit: str = ""  # or the reason for that
    least: float | None = None
    most: float | None = None

    @property
    def missed(self) -> bool:
        if self.value is None:
            return False
        return self.value < (self.least or self.value) or self.value > (self.most or self.value)

    def __str__(self) -> str:
        target = f"≥ {self.least:,}" if self.least else f"≤ {self.most:,}" if self.most else ""
        if self.value is None:
            return f"| {self.name} | not measured: {self.unit} | {target} | |"
        digits = 0 if self.value >= 100 or isinstance(self.value, int) else 1 if self.value >= 10 else 2
        met = ("NO" if self.missed else "yes") if target else ""
        return f"| {self.name} | {f'{self.value:,.{digits}f} {self.unit}'.strip()} | {target} | {met} |"
