"""The oracle for renaming: a correct rename leaves every class file as it was."""

import os
import re
import shutil
import subprocess
import zipfile
from functools import cache
from pathlib import Path

import pytest


@cache
def release():
    return int(re.search(r"javac (\d+)", subprocess.check_output(["javac", "-version"], text=True))[1])


def jdk_sources():
    """The `java` packages of the JDK's base module, as {path: bytes}."""
    archive = Path(shutil.which("javac")).resolve().parents[1] / "lib" / "src.zip"
    if not archive.exists() and not os.environ.get("CI"):
        pytest.skip("needs the JDK's src.zip")
    with zipfile.ZipFile(archive) as sources:
        names = [name for name in sources.namelist() if re.match(r"java\.base/java/(?!lang/invoke).*\.java", name)]
        return {name.removeprefix("java.base/"): sources.read(name) for name in names}


def compile_each(folder, jobs):
    """Compile each ({path: bytes}, options), all in one JVM. For each, its class files, or None if javac refuses."""
    lines = []
    for number, (files, options) in enumerate(jobs):
        paths = [folder / str(number) / "src" / name for name in files]
        for path, text in zip(paths, files.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
        options = [option.format(src=folder / str(number) / "src") for option in options]
        arguments = ["-proc:none", "-g:source,lines", "-d", folder / str(number) / "classes", *options, *paths]
        lines.append("\t".join(map(str, arguments)))
    (folder / "jobs").write_text("\n".join(lines))
    java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", Path(__file__).with_name("CompileEach.java")]
    statuses = subprocess.check_output([*java, folder / "jobs"], text=True).split()
    return [None if int(status) else _classes(folder / str(n) / "classes") for n, status in enumerate(statuses)]


def _classes(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*.class")}
