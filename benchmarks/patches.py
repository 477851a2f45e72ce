"""Translates a repository's last commits to a marked copy and back, and checks each result.

    python -m benchmarks.patches REPOSITORY --commits 100 --jars libraries

The copy is marked once, and then only patched. After a refusal it gets that commit's files unmarked.
"""

import argparse
import os
import re
import shutil
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random
from unittest import mock

from jobs.patch.translate import translate_patch
from model.errors import ScannerError
from model.reading.analysis import analyse
from registry.marks.receipts import KEY_BYTES
from scanner.cli import main as scanner
from tests import javac
from tests.same_classes import OPTIONS, read_tree


@dataclass
class Step:
    """The Java files that one commit touches: as committed, in the copy, and translated back."""

    commit: str
    real: dict
    copy: dict | None = None  # None after a refusal
    back: dict | None = None


def git(folder, *arguments, stdin=None):
    return subprocess.run(["git", "-C", folder, *arguments], input=stdin, stdout=subprocess.PIPE, check=True).stdout


def apply(patch, tree, *options):
    """Apply with git, once GNU patch has accepted it too. That reads no binary changes."""
    if b"\nGIT binary patch\n" not in patch and not options:
        dry_run = ["patch", "-p1", "--dry-run", "--silent", "--force", "--fuzz=0", "--directory", tree]
        subprocess.run(dry_run, input=patch, check=True)
    git(tree, "apply", "--whitespace=nowarn", *options, stdin=patch)


def files(tree, paths):
    return {path: (tree / path).read_bytes() for path in paths if path.endswith(".java") and (tree / path).exists()}


def replay(repository, commits, original, copy, pathspec):
    for before, commit in pairwise(commits):
        patch = git(repository, "diff", "--binary", "--find-renames", before, commit, *pathspec)
        paths = os.fsdecode(
            git(repository, "diff", "--name-only", "--no-renames", "-z", before, commit, *pathspec)
        ).split("\0")[:-1]
        step = Step(commit[:10], {})
        forward = back = None
        try:
            forward = translate_patch(patch, original, copy)
            back = translate_patch(forward, copy, original)
        except ScannerError as error:
            print(f"{step.commit} refused {'back' if forward else 'forward'}: {error}", flush=True)
        if back:
            apply(forward, copy)
            apply(back, original)
            step.copy, step.back = files(copy, paths), files(original, paths)
            apply(back, original, "--reverse")
        apply(patch, original, "--recount")
        step.real = files(original, paths)
        for path in () if back else paths:
            (copy / path).unlink(missing_ok=True)
            if (original / path).exists():
                (copy / path).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(original / path, copy / path)
        yield step


def traces(real, copy, back):
    """What came back as the copy has it and not as it was committed: names, spellings, and words of comments."""
    versions = [analyse(text, parameters=True) for text in (real, copy, back)]
    names = zip(*([variable.name for variable in file.variables] for file in versions), strict=True)
    found = [returned for committed, marked, returned in names if returned == marked != committed]
    for committed, marked, returned in zip(*(file.functions for file in versions), strict=True):
        codes = set(committed.spellings)
        found += (codes ^ set(marked.spellings)) & (codes ^ set(returned.spellings))
    # Spellings are compared above, by place. A file's own `final` in one place is no trace of the mark's in another.
    words = [set(re.findall(rb"\w+", text)) - {b"final", b"this"} for text in (real, copy, back)]
    return found + list((words[1] & words[2]) - words[0])


def compare_classes(folder, base, steps, classpath, skip):
    """Compile each step's files against the classes of the steps before it, all in one JVM."""
    jobs, checks, compiled, counts = [], [], [], Counter({"changed files left out of compiling": 0})

    def add(tree):
        earlier = [str(folder / str(number) / "classes") for number in reversed(compiled)]
        options = [*OPTIONS, "-nowarn", "-cp", os.pathsep.join([*earlier, *classpath])]
        jobs.append(({path: text for path, text in tree.items() if not skip.search(path)}, options))
        return len(jobs) - 1

    compiled.append(add(base))
    for step in steps:
        changed = {path for path, text in (step.copy or {}).items() if {text, step.back[path]} != {step.real[path]}}
        for path in filter(skip.search, sorted(changed)):
            print(step.commit, "not compiled:", path)
            counts["changed files left out of compiling"] += 1
        if any(not skip.search(path) for path in step.real):
            real = add(step.real)
            checks += [(step, real, add(tree)) for tree in (step.copy, step.back) if tree and tree != step.real]
            compiled.append(real)
    classes = javac.compile_each(folder, jobs)
    for step, real, other in checks:
        if classes[real] is None:
            outcome = "results whose commit does not compile here"
        else:
            outcome = f"results with {'the same' if classes[real] == classes[other] else 'OTHER'} class files"
        counts[outcome] += 1
        if "same" not in outcome:
            print(step.commit, outcome)
    return counts


def print_counts(counts):
    print("\n".join(f"{count:5} {what}" for what, count in counts.items()), flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--commits", type=int, default=100, help="how many commits that touch Java")
    parser.add_argument("--seed", type=int, default=0, help="of the copy's key")
    parser.add_argument("--jars", type=Path, help="a folder of the jars that the code needs")
    parser.add_argument("--skip", default="module-info", type=re.compile, help="paths that are not compiled")
    parser.add_argument("--omit", nargs="*", default=[], help="paths whose content a partial clone lacks")
    parser.add_argument("--embed", default="", help="more options for `scanner embed`, as in --embed=--parameters")
    parser.add_argument("--keep", type=Path, help="a new folder in which the trees stay")
    given = parser.parse_args()
    log = ["log", "--first-parent", "--format=%H", f"-{given.commits + 1}", "--", "*.java"]
    commits = git(given.repository, *log).decode().split()[::-1]
    jars = sorted(map(str, given.jars.glob("*.jar"))) if given.jars else []
    pathspec = ["--", *(f":(exclude){path}" for path in given.omit)]
    span = f"{commits[0]}..{commits[-1]}"
    with tempfile.TemporaryDirectory() as temporary:
        folder = given.keep or Path(temporary)
        original, copy = folder / "original", folder / "copy"
        original.mkdir(parents=True)
        empty = git(given.repository, "hash-object", "-t", "tree", os.devnull).strip()
        touched = git(given.repository, "log", "--format=", "--name-only", "--no-renames", "-m", "-z", span).split(
            b"\0"
        )
        wanted = ["*.java", *{b":(literal)" + path for path in touched if path}]
        apply(
            git(given.repository, "diff", "--binary", empty, commits[0], "--", *wanted, *pathspec[1:]),
            original,
            "--recount",
        )
        embed = ["embed", original, "--out", copy, "--owner", "o", "--work", "w", "--recipient", "r"]
        embed += ["--db", folder / "registry.db", *given.embed.split()]
        with mock.patch("registry.marks.deliveries.new_key", return_value=Random(given.seed).randbytes(KEY_BYTES)):
            scanner(list(map(str, embed)), standalone_mode=False)
        base = read_tree(original)
        steps = list(replay(given.repository, commits, original, copy, pathspec))
        counts = Counter(commits=len(steps))
        for step in (step for step in steps if step.back is not None):
            counts["translated both ways"] += 1
            counts["with a marked file"] += step.copy != step.real
            counts["back byte for byte"] += step.back == step.real
            differing = [path for path in step.real if step.back[path] != step.real[path]]
            found = [trace for path in differing for trace in traces(step.real[path], step.copy[path], step.back[path])]
            counts["back with a trace of the mark"] += bool(found)
            if found:
                print(step.commit, "holds", found)
            for path in differing if given.keep else ():
                for kind, tree in (("real", step.real), ("copy", step.copy), ("back", step.back)):
                    (folder / f"{step.commit}-{Path(path).stem}.{kind}").write_bytes(tree[path])
        print_counts(counts)
        (folder / "classes").mkdir()
        print_counts(compare_classes(folder / "classes", base, steps, jars, given.skip))


if __name__ == "__main__":
    main()
