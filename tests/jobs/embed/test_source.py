import pytest

from jobs.embed.source import excluded_by

NAME = "src/main/gen/api/Stub.java"


@pytest.mark.parametrize(
    "glob",
    ["*.java", "Stub.java", "gen", "gen/", "gen/*", "**/gen/**", "src/**/main/gen", "./src/main", "/src", "*/gen/*"],
)
def test_globs_that_exclude(glob):
    assert excluded_by(glob, NAME)


@pytest.mark.parametrize("glob", ["ge", "tub.java", "/gen", "./gen", "src/gen", "stub.java", "*.kt", ""])
def test_globs_that_do_not(glob):
    assert not excluded_by(glob, NAME)
