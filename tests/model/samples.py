"""Java files that tests of reading share: the sample library and the hazard programs."""

from pathlib import Path

_ROOT = Path(__file__).parents[2]
FILES = sorted([*(_ROOT / "examples/library").rglob("*.java"), *(_ROOT / "tests/model/java/hazards").rglob("*.java")])
