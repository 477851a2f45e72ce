"""Two clone detectors on the same leaks. Each says which suspect files resemble any file of the works."""

import io
import json
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from copydetect import CodeFingerprint, compare_files, defaults  # type: ignore[import-untyped]

Texts = Sequence[bytes]


class Jscpd:
    name = "jscpd"

    def __init__(self, originals: Texts) -> None:
        self._originals = originals

    def flagged(self, suspects: Texts) -> set[int]:
        """Comments are skipped, or every licence header would be a clone."""
        with tempfile.TemporaryDirectory() as temporary:
            root = Path(temporary).resolve()
            for folder, texts in ("originals", self._originals), ("suspects", suspects):
                (root / folder).mkdir()
                for number, text in enumerate(texts):
                    (root / folder / f"{number}.java").write_bytes(text)
            command = [str(Path(sys.executable).with_name("jscpd")), "originals", "suspects", "--ignore-identifiers"]
            options = ["--skip-comments", "--skip-local", "--absolute", "--silent", "--reporters=json", "--output=."]
            subprocess.run(command + options, cwd=root, check=True, stdout=subprocess.DEVNULL)
            clones = json.loads((root / "jscpd-report.json").read_bytes())["duplicates"]
        pairs = [sorted(Path(clone[end]["name"]) for end in ("firstFile", "secondFile")) for clone in clones]
        return {int(suspect.stem) for original, suspect in pairs if original.parent != suspect.parent}


class Copydetect:
    """With its default thresholds. To save hours, a suspect meets only the originals that share most with it."""

    name = "copydetect"

    def __init__(self, originals: Texts) -> None:
        self._originals = list(map(_fingerprint, originals))
        self._holders = defaultdict(list)
        for number, original in enumerate(self._originals):
            for value in original.hashes:
                self._holders[value].append(number)

    def flagged(self, suspects: Texts) -> set[int]:
        return {number for number, text in enumerate(suspects) if self._similar(_fingerprint(text))}

    def _similar(self, suspect: CodeFingerprint) -> bool:
        shared: Counter[int] = Counter()
        for value in suspect.hashes:
            shared.update(self._holders.get(value, ()))
        nearest = (self._originals[number] for number, _ in shared.most_common(5))
        return any(compare_files(suspect, original)[1][0] > defaults.DISPLAY_THRESHOLD for original in nearest)


def _fingerprint(text: bytes) -> CodeFingerprint:
    window = defaults.GUARANTEE_THRESHOLD - defaults.NOISE_THRESHOLD + 1
    return CodeFingerprint("A.java", defaults.NOISE_THRESHOLD, window, fp=io.StringIO(text.decode(errors="replace")))
