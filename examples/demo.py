"""Marks the sample library for three recipients, leaks each copy in another way, and names all three in one scan.

Given a file name, it also writes the report there.
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from model.evaluation.attacks.apply import attack
from model.evaluation.attacks.catalogue import renaming

EXAMPLES = Path(__file__).parent
SCANNER = Path(sys.executable).with_name("scanner")
SOURCES = "src/main/java/com/example"


def scanner(folder: Path, *arguments: str, status: int = 0) -> None:
    print(f"\n$ scanner {shlex.join(arguments)}", flush=True)
    # The user's own registry and cache stay untouched.
    settings = {"SCANNER_DB": str(folder / "registry.db"), "SCANNER_CACHE_DIR": str(folder / "cache")}
    actual = subprocess.run([SCANNER, *arguments], cwd=folder, env=os.environ | settings, check=False).returncode
    if actual != status:
        sys.exit(f"The demo failed: scanner exited {actual}, not {status}.")


def commit(repository: Path, message: str) -> None:
    # The user's git settings could ask for a signature or run hooks, and their ignore file could leave out the jar.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    git = ["git", "-C", str(repository), "-c", "user.name=demo", "-c", "user.email=demo@example.com"]
    for step in (["init", "-q"], ["add", "--force", "."], ["commit", "-q", "-m", message]):
        subprocess.run([*git, *step], env=environment, check=True)


def leak_deleted_file(copy: Path, repository: Path) -> None:
    leaked = Path(shutil.copy(copy / SOURCES / "planning/Budget.java", repository / "src"))
    commit(repository, "Add a budget")
    leaked.unlink()
    commit(repository, "Remove the budget")
    print(f"{copy.name} commits one file to {repository.name}, and then deletes it.")


def leak_renamed_tree(copy: Path, repository: Path) -> None:
    rename_every_local = renaming(1, [b"v%d" % number for number in range(100)])
    for path in shutil.copytree(copy / SOURCES, repository / "src/billing").rglob("*.java"):
        path.write_bytes(attack(path.read_bytes(), rename_every_local, Random(0)).text)
    commit(repository, "Add billing")
    print(f"{copy.name} renames every local variable, and commits the tree to {repository.name}.")


def leak_compiled_jar(copy: Path, repository: Path) -> None:
    if not shutil.which("javac"):
        print("The leak of a compiled jar is left out, since there is no JDK here.")
        return
    classes = copy / "classes"
    # Maven and Gradle pass -g too.
    if subprocess.run(["javac", "-g", "-d", classes, *copy.rglob("*.java")], check=False).returncode:
        print("The leak of a compiled jar is left out, since javac failed. The library needs JDK 17 or later.")
        return
    (repository / "lib").mkdir()
    Path(shutil.make_archive(str(classes), "zip", classes)).rename(repository / "lib/billing.jar")
    commit(repository, "Add billing")
    print(f"{copy.name} compiles its copy, and commits only the jar to {repository.name}.")


def main(folder: Path, report: Path | None) -> None:
    shutil.copytree(EXAMPLES / "library", folder / "ledger")
    shutil.copy(EXAMPLES / "recipients.csv", folder)
    work = ["--owner", "Example", "--work", "ledger", "--release", "1.0"]
    scanner(folder, "embed", "ledger", "--out", "out", *work, "--recipients", "recipients.csv")

    repositories = sorted(shutil.copytree(EXAMPLES / "projects", folder / "repos").iterdir())
    for repository in repositories:
        commit(repository, "Import")
    (folder / "list.txt").write_text("".join(f"repos/{repository.name}\n" for repository in repositories))

    print()
    leak_deleted_file(folder / "out/Alder Bank", folder / "repos/maze")
    leak_renamed_tree(folder / "out/Birch Retail", folder / "repos/weather")
    leak_compiled_jar(folder / "out/Cedar Logistics", folder / "repos/webshop")

    scanner(folder, "run", "--repos", "list.txt", "--workers", "2", status=1)
    if report:
        scanner(folder, "report", "--out", str(report.absolute()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="scanner-demo-") as scratch:
        main(Path(scratch), Path(sys.argv[1]) if sys.argv[1:] else None)
