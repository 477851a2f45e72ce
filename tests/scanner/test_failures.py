"""Whatever stops a command, it says one line and exits 2."""

import subprocess
import sys
from pathlib import Path

import click
import pytest

from scanner.failures import in_one_line


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (PermissionError(13, "Permission denied", "a\x1b[2J"), "a\\x1b[2J: Permission denied; check its permissions"),
        (
            UnicodeEncodeError("ascii", "Zoë", 2, 3, ""),
            "'\\xeb' cannot be written in ascii: use a locale such as C.UTF-8",
        ),
        (KeyboardInterrupt(), "interrupted: run the command again"),
    ],
)
def test_no_failure_passes_for_a_verdict(error, message):
    with pytest.raises(click.ClickException) as caught, in_one_line():
        raise error
    assert (caught.value.exit_code, caught.value.message) == (2, message)


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_result_that_cannot_be_written_is_a_failure(tmp_path):
    command = [Path(sys.executable).with_name("scanner"), "run", "--repos", "-", "--dry-run"]
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(command, input=str(tmp_path), stdout=full, stderr=subprocess.PIPE, text=True, env={})
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "free some space" in done.stderr
