"""Runs `scanner run` as users do: the installed command, in a process of its own."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from registry import queries
from registry.db.database import open_registry
from tests.jobs.scan.marked import deliver
from tests.jobs.sources.repos import processes_with

BIN = Path(sys.executable).parent
THIS_CHECKOUT = {"PATH": os.environ["PATH"], "PYTHONPATH": str(Path(__file__).parents[3])}


class Site:
    """A user's folder, home, cache and registry. `owner/name` and `--org` reach only the test's server."""

    def __init__(self, folder, server):
        self.folder = folder
        self.database = folder / "registry.db"
        self.cache = folder / "cache"
        for name in ("home", "cwd"):
            (folder / name).mkdir()
        self.environment = {
            **THIS_CHECKOUT,
            "HOME": str(folder / "home"),
            "SCANNER_DB": str(self.database),
            "SCANNER_CACHE_DIR": str(self.cache),
            "SCANNER_GITHUB_URL": server.url,
        }
        deliver(self.database, "alice", "bob")

    def listing(self, *entries):
        (self.folder / "list.txt").write_text("".join(f"{entry}\n" for entry in entries))
        return "--repos", str(self.folder / "list.txt")

    @contextmanager
    def started(self, *arguments, wrapper=(), **options):
        command = [*wrapper, BIN / "scanner", "run", *arguments]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
        with subprocess.Popen(command, cwd=self.folder / "cwd", env=self.environment, **pipes, **options) as process:
            try:
                yield process
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)

    def run(self, *arguments, **options):
        with self.started(*arguments, **options) as process:
            return finished(process)

    def processes(self):
        """Those that the command started, which all inherit its environment."""
        return processes_with(f"SCANNER_CACHE_DIR={self.cache}")

    def statuses(self):
        with open_registry(self.database) as registry:
            return {row["repo"]: row["status"] for row in queries.repos(registry)}

    def recipients(self):
        with open_registry(self.database) as registry:
            return {row["repo"]: row["recipient"] for row in queries.findings(registry) if row["current"]}


def driver(process):
    """The id of the child that does the command's work."""
    [child] = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return int(child)


def finished(process):
    output, errors = process.communicate(timeout=240)
    assert "Traceback" not in errors, errors
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)
