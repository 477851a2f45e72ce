"""Runs the team's formatter in a private folder, which is removed even if this process is killed."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from model.errors import ScannerError

FILES = "{files}"

# The rest of the environment may hold a token or the registry's address.
_INHERITED = ("PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "LC_CTYPE", "TZ", "JAVA_HOME")
_MAX_ARGUMENT_BYTES = 100_000  # well below what any system allows a command
_QUOTED_BYTES = 600
# Its input names the formatter's process group while one runs, and ends when this process does, however that happens.
_WATCHER = """
while read -r line; do group=$line; done
[ -z "$group" ] || kill -s KILL -- "-$group"
for attempt in 1 2 3; do chmod -R u+rwx "$1"; rm -rf -- "$1" && break; sleep 1; done
"""


class FormatterFolder:
    """The folder in which one copy is formatted."""

    def __init__(self, folder: Path, watcher: IO[bytes]) -> None:
        self.tree, self._temporary, self._watcher = folder / "tree", folder / "tmp", watcher
        self._temporary.mkdir()

    def format(self, command: str, names: Sequence[str]) -> None:
        """Run a shell command in the tree. `{files}` stands for these files, as many at a time as fit."""
        for batch in _batches(names) if FILES in command else [[]]:
            self._run(command.replace(FILES, '"$@"'), batch)

    def _run(self, command: str, arguments: Sequence[str]) -> None:
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        with tempfile.TemporaryFile(dir=self._temporary) as output:
            process = subprocess.Popen(
                ["/bin/sh", "-c", command, "formatter", *arguments],
                cwd=self.tree,
                env=environment | {"TMPDIR": str(self._temporary)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                self._watcher.write(b"%d\n" % process.pid)
                process.wait()
            finally:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)  # with whatever it left running
                process.wait()
                self._watcher.write(b"\n")
            if code := process.returncode:
                output.seek(max(0, output.seek(0, os.SEEK_END) - _QUOTED_BYTES))
                said = " ".join(output.read().decode(errors="replace").split())
                ending = f"exit code {code}" if code > 0 else f"signal {-code}"
                raise ScannerError(
                    f"the formatter ended with {ending}, so nothing was delivered: {said or 'no output'}"
                )


@contextmanager
def formatter_folder(staging: Path) -> Iterator[FormatterFolder]:
    """Make a private folder. The copy in it has a key that is not yet recorded, so a watcher removes it."""
    folder = Path(tempfile.mkdtemp(dir=staging))
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHER, "watcher", folder],
        bufsize=0,
        env={"PATH": os.environ.get("PATH", "") + os.pathsep + os.defpath},
        stdin=subprocess.PIPE,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,
    ) as watcher:
        try:
            assert watcher.stdin
            yield FormatterFolder(folder, watcher.stdin)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _batches(names: Sequence[str]) -> Iterator[list[str]]:
    """Each name starts with `./`, so that none is taken for an option."""
    batch: list[str] = []
    size = 0
    for name in names:
        batch.append(f"./{name}")
        size += len(os.fsencode(batch[-1])) + 1
        if size > _MAX_ARGUMENT_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
