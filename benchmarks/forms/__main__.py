"""Run the study of leaks in every form: `python -m benchmarks.forms --help`."""

import argparse
import hashlib
import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cached_property, partial
from itertools import repeat
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.detection.corpus import Project, Tree
from benchmarks.detection.works import DEFAULT, Work, matcher_for, new_marks
from benchmarks.forms.compilers import classes_in, ecj, javac, relocated
from benchmarks.forms.repositories import PLACES, Commits, at_tip, jar
from benchmarks.forms.scans import DefaultScans
from benchmarks.forms.texts import TEXTS
from jobs.scan.store import Store
from model.features.screen import Screen
from model.marking.embedder import Embedder
from model.reading.forms import class_hashes, form_of
from model.reading.readings import Reading
from model.reading.screen_data import screen_data
from registry.match.layout import Layout
from registry.match.matcher import Matcher
from registry.match.types import Mark, Match, ScannedFile

SECTIONS = ("fragments", "jars", "repositories", "unrelated", "histories")
_ANCHORS = 20  # of a file or class that is leaked alone
_MOST_DRAWS = 10  # for each leak, so that works too weak to attribute still end; set by judgement
_FRAGMENT_TOKENS = 150
_THREADS = 4  # a small scan mostly waits for git
_LEVELS = (1e-1, 1e-2, 1e-3, 1e-4)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.forms", description="Measure leaks in every form.")
    add = parser.add_argument
    add("--works", type=Path, nargs="+", required=True, help="folders of source to mark for 40 recipients each")
    add("--classpath", default=".", help="the libraries that the works need")
    add("--jarjar", default="/usr/share/java/jarjar.jar", help="its class path (%(default)s)")
    add("--unrelated", type=Path, nargs="*", default=[], help="folders whose jars are scanned for false alarms")
    add("--histories", type=Path, nargs="*", default=[], help="repositories that are scanned for false alarms")
    add("--out", type=Path, default=Path("build/forms"), help="for compiled classes (%(default)s)")
    add("--leaks", type=int, default=200, help="for each kind of leak (%(default)s)")
    add("--section", choices=SECTIONS, action="append", help="only this part; repeatable")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory() as folder, closing(Store(Path(folder, "readings.sqlite"))) as store:
        study = _Study(options, Path(folder), store)
        for section in options.section or SECTIONS:
            for line in getattr(study, section)():
                print(line, flush=True)


class _Study:
    def __init__(self, options: argparse.Namespace, scratch: Path, store: Store) -> None:
        self._options, self._scratch, self._store, self._embedder = options, scratch, store, Embedder()
        projects = [Project(path, self._embedder.extractor, options.out / "cache") for path in options.works]
        self._works = [
            Work.mark(number, project, self._embedder, Random(project.name))[DEFAULT]
            for number, project in enumerate(projects)
        ]
        self._matcher = matcher_for(self._works)

    def fragments(self) -> Iterator[str]:
        """The bodies of long methods, pasted alone."""
        rng, outcomes = Random(0), defaultdict[str, Counter[str]](Counter)
        bodies = [
            (work, path, function)
            for work in self._works
            for path, plan in work.plans.items()
            for function in plan.file.functions
            if len(function.tokens) >= _FRAGMENT_TOKENS and not function.name.startswith(b"<")
        ]
        for work, path, function in rng.choices(bodies, k=self._options.leaks):
            mark, body = rng.choice(work.marks), function.node.children[-1]
            lines = work.copy(mark, [path])[path].splitlines(True)[body.start_point[0] + 1 : body.end_point[0]]
            for kind, share in ("a body with no header", 1), ("three quarters of one", 0.75), ("half of one", 0.5):
                start = rng.randint(0, int(len(lines) * (1 - share)))
                note = b"Look at what it does:\n\n" + b"".join(lines[start : start + int(len(lines) * share)])
                passed = self._screen.passes([note])[0]
                outcomes[kind][_outcome(self._scan({"a.txt": note}), mark.id) if passed else "screened out"] += 1
        return (f"{kind}: {dict(counts)}" for kind, counts in outcomes.items())

    def jars(self) -> Iterator[str]:
        classpath, alone = self._options.classpath, Counter[tuple[str, str, str]]()
        for work in self._works:
            mark = work.marks[0]
            marked = work.project.tree | work.copy(mark, list(work.files))
            by_ecj = self._built(partial(ecj, classpath=classpath), marked, "ecj")
            with_javac = partial(javac, classpath=classpath, stand_ins=by_ecj)
            jars = {"ecj": by_ecj, "javac": self._built(partial(with_javac, debug="-g"), marked, "javac")}
            for name, classes in list(jars.items()):
                jars[f"{name}, relocated"] = self._built(partial(relocated, jarjar=self._options.jarjar), classes, "")
            jars["-g:none"] = self._built(partial(with_javac, debug="-g:none"), marked, "-g:none")
            jars["unmarked"] = self._built(partial(with_javac, debug="-g"), work.project.tree, "javac")
            for name, classes in jars.items():
                matches = self._scan(classes)
                figures = [(match.hits, match.trials, round(match.log10_p, 1)) for match in matches]
                yield f"{work.project.name}, {name}: {len(classes)} classes, {_outcome(matches, mark.id)}, {figures}"
            for name in "ecj", "javac":
                nested = at_tip({"app.jar": jar({"BOOT-INF/lib/sdk.jar": jar(jars[name])})})
                yield f"  by {name}, in a jar in a committed jar: {self._committed(nested, mark)}"
                singles = self._single_classes(work, jars[name])
                yield f"  one class by {name}: {sorted(singles.items())}"
                alone.update({(name, *kind): count for kind, count in singles.items()})
            yield f"  p-values at or below {_LEVELS}: {self._calibration(work, jars['javac'])}"
        yield from (f"In all, one class by {', '.join(kind)}: {count}" for kind, count in sorted(alone.items()))

    def repositories(self) -> Iterator[str]:
        """Draw files and recipients until enough are attributed at the tip, and leak those in every other way."""
        ways = {kind: partial(_as_text, put) for kind, put in TEXTS.items()} | PLACES
        large = [(work, path) for work in self._works for path in work.files if work.size([path]) >= _ANCHORS]
        rng, outcomes = Random(0), defaultdict[str, Counter[str]](Counter)
        with ThreadPoolExecutor(_THREADS) as pool:
            for _ in range(_MOST_DRAWS * self._options.leaks):
                if outcomes["a plain file"]["attributed"] == self._options.leaks:
                    break
                work, path = rng.choice(large)
                mark = rng.choice(work.marks)
                tree = work.copy(mark, [path])
                plain = self._committed(at_tip(tree), mark)
                outcomes["a plain file"][plain] += 1
                if plain == "attributed":
                    leaks = [put(tree) for put in ways.values()]
                    for kind, outcome in zip(ways, pool.map(self._committed, leaks, repeat(mark)), strict=True):
                        outcomes[kind][outcome] += 1
        return (f"{kind}: {dict(counts)}" for kind, counts in outcomes.items())

    def histories(self) -> Iterator[str]:
        """A default scan of each unrelated repository, with the totals so far."""
        self._scans.sizes.clear()
        for path in self._options.histories:
            result = self._scans.scan(path)
            yield f"{path}: {result.status}, {len(result.unread)} unread, so far {dict(self._scans.sizes)}"
            for found in result.found:
                yield f"  {found.match.verdict} of {self._scans.names[found.match.work]}: {sorted(found.paths)}"

    def unrelated(self) -> Iterator[str]:
        paths = (path for folder in self._options.unrelated for path in sorted(folder.rglob("*.jar")))
        jars = {hashlib.sha256(path.read_bytes()).digest(): path for path in paths if path.is_file()}
        sizes = Counter[str]()
        for path in jars.values():
            classes = classes_in(path)
            files = self._read(classes)
            sizes.update(classes=len(classes), bytes=sum(map(len, classes.values())), passed=len(files))
            sizes.update(bytes_passed=sum(len(classes[file.path]) for file in files))
            for match in self._matcher.match(files):
                found = sorted({files[location.file].path for location in match.locations})
                name = self._works[match.work].project.name
                yield f"{path.name}: {match.verdict} of {name} in {len(found)}: {found[:3]}"
        yield f"{len(jars)} jars: {dict(sizes)}"

    @cached_property
    def _screen(self) -> Screen:
        return Screen(screen_data(work.project.tree[path] for path in work.plans) for work in self._works)

    @cached_property
    def _scans(self) -> DefaultScans:
        return DefaultScans(self._works, self._scratch, self._store)

    def _committed(self, commits: Commits, mark: Mark) -> str:
        matches = [found.match for found in self._scans.scan_commits(commits).found]
        return _outcome(matches, self._scans.registered(mark).id)

    def _single_classes(self, work: Work, classes: Tree) -> Counter[tuple[str, str]]:
        """Each file's classes, leaked alone: how often each size has each outcome."""
        outcomes = Counter[tuple[str, str]]()
        for path in work.files:
            stem, size = path.removesuffix(".java"), work.size([path])
            own = {name: each for name, each in classes.items() if name.startswith((f"{stem}.", f"{stem}$"))}
            if own and size >= _ANCHORS:
                outcome = _outcome(self._scan(own), work.marks[0].id)
                outcomes["20 to 25 anchors" if size <= 1.25 * _ANCHORS else "more anchors", outcome] += 1
        return outcomes

    def _calibration(self, work: Work, classes: Tree, keys: int = 20_000) -> str:
        """How often innocent keys reach each uncorrected p-value in a unit, and how often theory says they do."""
        matcher = Matcher(new_marks(work.release.id, keys, Random("innocent")), [work.release])
        test = matcher.mark_tests(Layout(self._read(classes)))[-1]
        units = np.intersect1d(test.trials.distinct, test.trials.units.of_files)
        counts = test.trials.counts(units)
        points = np.vstack(list(test.trials.points(test.group.ciphers, test.worth, units)))
        seen, expected = np.zeros((2, len(_LEVELS)))
        for scoring, tails in enumerate(test.tails):
            for unit, kinds in enumerate(counts):
                for number, level in enumerate(_LEVELS):
                    if (needed := tails.needed(kinds, np.log10(level))) <= kinds @ tails.points:
                        seen[number] += np.count_nonzero(points[:, scoring, unit] >= needed)
                        expected[number] += keys * 10 ** tails.exact(kinds, needed)
        return f"seen {seen.round().tolist()}, expected {expected.round().tolist()}"

    def _built(self, build: Callable[[Tree], Tree], tree: Tree, tool: str) -> Tree:
        stored = self._options.out / hashlib.sha256(repr((tool, tree)).encode()).hexdigest()[:32]
        if not stored.exists():
            stored.write_bytes(pickle.dumps(build(tree)))
        return dict(pickle.loads(stored.read_bytes()))

    def _scan(self, tree: Tree) -> list[Match]:
        return self._matcher.match(self._read(tree))

    def _read(self, tree: Tree) -> list[ScannedFile]:
        """As in a default scan, all but Java files must pass the screen."""
        classes = [path for path in tree if path.endswith(".class")]
        passed = dict(zip(classes, self._screen.passes_hashes([class_hashes(tree[p]) for p in classes]), strict=True))
        texts = [path for path in tree if not path.endswith((".class", ".java"))]
        passed |= zip(texts, self._screen.passes([tree[path] for path in texts]), strict=True)
        paths = [path for path in tree if passed.get(path, True)]
        readings = self._embedder.extractor.read((tree[path], form_of(path, tree[path])) for path in paths)
        return [ScannedFile(p, each) for p, each in zip(paths, readings, strict=True) if isinstance(each, Reading)]


def _as_text(put: Callable[[bytes], tuple[str, bytes]], tree: Tree) -> Commits:
    return at_tip(dict(map(put, tree.values())))


def _outcome(matches: Sequence[Match], mark: int) -> str:
    named = {match.mark for match in matches} - {None}
    if named:
        return "attributed" if named == {mark} else "innocent named"
    return "copy" if matches else "missed"


if __name__ == "__main__":
    main()
