"""Marks the sample library for three recipients, hides one copy among other repositories, and finds it.

Given a file name, it also writes the report there.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).parent
SCANNER = Path(sys.executable).with_name("scanner")
RECIPIENT = "Birch Retail"


def scanner(folder: Path, *arguments: str, status: int = 0) -> None:
    print(f"\n$ scanner {shlex.join(arguments)}", flush=True)
    # The user's own registry and cache stay untouched.
    settings = {"SCANNER_DB": str(folder / "registry.db"), "SCANNER_CACHE_DIR": str(folder / "cache")}
    actual = subprocess.run([SCANNER, *arguments], cwd=folder, env=os.environ | settings, check=False).returncode
    if actual != status:
        sys.exit(f"The demo failed: scanner exited {actual}, not {status}.")


def commit(repository: Path) -> None:
    # The user's git settings could ask for a signature or run hooks.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-C", str(repository), "-c", "user.name=demo", "-c", "user.email=demo@example.com"]
    for step in (["init", "-q", "-b", "main"], ["add", "."], ["commit", "-q", "-m", "Import"]):
        subprocess.run([*git, *step], env=environment, check=True)


def main(folder: Path, report: Path | None) -> None:
    shutil.copytree(EXAMPLES / "library", folder / "ledger")
    shutil.copytree(EXAMPLES / "projects", folder / "repos")
    shutil.copy(EXAMPLES / "recipients.csv", folder)
    work = ["--owner", "Example", "--work", "ledger", "--release", "1.0"]
    scanner(folder, "embed", "ledger", "--out", "out", *work, "--recipients", "recipients.csv")

    print(f"\nThe copy for {RECIPIENT} is committed to one of three repositories.")
    shutil.copytree(
        folder / "out" / RECIPIENT / "src/main/java/com/example/ledger", folder / "repos/webshop/src/billing"
    )
    repositories = sorted((folder / "repos").iterdir())
    for repository in repositories:
        commit(repository)
    (folder / "list.txt").write_text("".join(f"repos/{repository.name}\n" for repository in repositories))

    scanner(folder, "run", "--repos", "list.txt", "--workers", "2", status=1)
    scanner(folder, "findings")
    if report:
        scanner(folder, "report", "--out", str(report.absolute()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="scanner-demo-") as scratch:
        main(Path(scratch), Path(sys.argv[1]) if sys.argv[1:] else None)
