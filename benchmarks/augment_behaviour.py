"""Transforms real libraries, and checks that none of their own tests changes its result.

It fetches the npm packages with npm and the Java library with Maven. For each seed, every file goes repeatedly through
the transforms that keep behaviour: later passes find the dead code and constants that real code seldom has. It
prints one JSON object, and fails if a result changed or a transform fired fewer than 100 times.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from augmenting import make_variants
from product import COGNATE

# Packages whose archives hold their tests.
NPM = {
    "minimist": "1.2.8",
    "qs": "6.13.0",
    "traverse": "0.6.10",
    "shell-quote": "1.8.1",
    "fastq": "1.17.1",
    "json-stable-stringify": "1.1.1",
}
NPM_TEST_TOOLS = {"qs": ["has-override-mistake@1", "iconv-lite@0.5", "es-value-fixtures@1", "mock-property@1"]}
PYTHON = [
    *("base64", "calendar", "colorsys", "configparser", "csv", "dataclasses", "difflib", "fnmatch", "fractions"),
    *("getopt", "graphlib", "ipaddress", "optparse", "plistlib", "pprint", "shlex", "string", "textwrap"),
    *("gzip", "tarfile", "uuid"),
]
JAVA = "commons-cli:commons-cli:1.4"
MAVEN_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy"
QUICK_JVM = "-XX:TieredStopAtLevel=1"
JUNIT = ["junit:junit:4.13.2", "org.hamcrest:hamcrest-core:1.3"]

PYTHON_RUNNER = """
import doctest, importlib, os, sys, unittest
kind, *names = sys.argv[1:]
for name in names:
    module = importlib.import_module(name)
    assert os.path.samefile(os.path.dirname(module.__file__), "."), module
    load = unittest.defaultTestLoader.loadTestsFromName
    suites = [doctest.DocTestSuite(module) if kind == "doctests" else load("test.test_" + name)]
    while suites:
        suite = suites.pop(0)
        cases = [case for case in suite if not isinstance(case, unittest.TestSuite)]
        suites += [inner for inner in suite if isinstance(inner, unittest.TestSuite)]
        result = unittest.TestSuite(cases).run(unittest.TestResult())
        failed = {getattr(case, "test_case", case).id() for case, _ in result.errors + result.failures + result.skipped}
        for case in cases:
            print("not ok" if case.id() in failed else "ok", case.id())
"""
JAVA_RUNNER = """
import java.util.*;
import org.junit.runner.*;
import org.junit.runner.notification.*;
public class RunAll extends RunListener {
  Map<String, String> results = new TreeMap<>();
  public void testStarted(Description test) { results.put(test.toString(), "ok"); }
  public void testFailure(Failure failure) { results.put(failure.getDescription().toString(), "not ok"); }
  public static void main(String[] names) throws Exception {
    JUnitCore core = new JUnitCore();
    RunAll all = new RunAll();
    core.addListener(all);
    for (String name : names) core.run(Class.forName(name));
    all.results.forEach((test, result) -> System.out.println("\\n" + result + " " + test));
  }
}
"""


@dataclass
class Subject:
    name: str
    language: str
    files: list[Path]  # which are overwritten
    run_tests: Callable[[], str]  # gives a line that starts with "ok" or "not ok" for each test


@dataclass
class Report:
    passed: int
    changed: list[str] = field(default_factory=list)
    fired: Counter[str] = field(default_factory=Counter)
    unparsed: int = 0


def run(command: Sequence[str | Path], folder: Path, check: bool = True) -> str:
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", "PYTHONPATH": str(folder)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=900)
    if check and done.returncode != 0:
        raise SystemExit(f"{command[0]} failed:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
    return done.stdout


def npm_libraries(work: Path, names: Sequence[str]) -> list[Subject]:
    """Their tests are transformed too."""
    folder = work / "npm"
    folder.mkdir()
    (folder / "package.json").write_text("{}")
    packages = [f"{name}@{NPM[name]}" for name in names] + [t for name in names for t in NPM_TEST_TOOLS.get(name, [])]
    run(["npm", "install", "--ignore-scripts", "--no-audit", "--prefer-offline", "tape@5.9.0", *packages], folder)

    def subject(name: str) -> Subject:
        home = Path(shutil.copytree(folder / "node_modules" / name, folder / name))  # since tape uses some of them
        files = [
            file
            for file in sorted(home.rglob("*.js"))
            if not {"dist", "node_modules"} & {*file.relative_to(home).parts}
        ]
        tests = [file for file in sorted(home.glob("test/*.js")) if "tape" in file.read_text()]
        command: list[str | Path] = ["node", folder / "node_modules" / "tape" / "bin" / "tape", *tests]
        return Subject(name, "javascript", files, lambda: run(command, home, check=False))

    return [subject(name) for name in names]


def python_modules(work: Path, python: str, names: Sequence[str], doctests: bool = False) -> Subject:
    folder = work / "python"
    folder.mkdir()
    library = Path(run([python, "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))"], folder).strip())
    files = [Path(shutil.copy(library / f"{name}.py", folder)) for name in names]
    command = [python, "-c", PYTHON_RUNNER, "doctests" if doctests else "tests", *names]
    return Subject(f"{len(names)} Python modules", "python", files, lambda: run(command, folder))


def java_library(work: Path) -> Subject:
    """Its tests are transformed too."""
    folder = work / "java"
    folder.mkdir()
    for artifact in [f"{JAVA}:jar:sources", f"{JAVA}:jar:test-sources", *JUNIT]:
        run(["mvn", "--quiet", MAVEN_COPY, f"-Dartifact={artifact}", "-DoutputDirectory=."], folder)
    for archive in folder.glob("*sources.jar"):
        zipfile.ZipFile(archive).extractall(folder)
    files = sorted(folder.rglob("*.java"))
    tests = [".".join(file.relative_to(folder).with_suffix("").parts) for file in files if file.stem.endswith("Test")]
    (folder / "RunAll.java").write_text(JAVA_RUNNER)

    def run_tests() -> str:
        run(
            [
                "javac",
                f"-J{QUICK_JVM}",
                "-nowarn",
                "-encoding",
                "UTF-8",
                "-cp",
                "*",
                "-d",
                "classes",
                "RunAll.java",
                *files,
            ],
            folder,
        )
        return run(["java", QUICK_JVM, "-cp", "classes:.:*", "RunAll", *tests], folder)

    return Subject(JAVA, "java", files, run_tests)


def check(subject: Subject, seeds: int, passes: int = 2, cognate: Path = COGNATE) -> Report:
    def results() -> list[str]:
        return re.findall(r"^(?:not )?ok .*", subject.run_tests(), re.MULTILINE)

    originals = [file.read_text(errors="replace") for file in subject.files]
    expected = results()
    report = Report(passed=sum(line.startswith("ok") for line in expected))
    for seed in range(seeds):
        programs = originals
        for stage in range(passes):
            made = make_variants(programs, subject.language, 1, passes * seed + stage, cognate)
            programs = [row[1] for row in made.rows]
            report.fired.update(made.fired)
            report.unparsed += made.unparsed
        for file, code in zip(subject.files, programs, strict=True):
            file.write_text(code)
        report.changed += [f"seed {seed}: {line}" for line in sorted(set(expected) ^ set(results()))]
    print(f"{subject.name}: {report.passed} tests pass, {len(report.changed)} changed", file=sys.stderr)
    return report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", default=sys.executable, help="an interpreter that has its `test` package")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--passes", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        subjects = [*npm_libraries(work, list(NPM)), python_modules(work, args.python, PYTHON), java_library(work)]
        reports = {subject.name: check(subject, args.seeds, args.passes) for subject in subjects}
    fired = Counter[str]()
    for report in reports.values():
        fired.update(report.fired)
    shown = {
        name: {"passing_tests": one.passed, "changed": one.changed, "unparsed_files": one.unparsed}
        for name, one in reports.items()
    }
    print(json.dumps({"subjects": shown, "fired": fired}, indent=1))
    sys.exit(any(report.changed or report.passed == 0 for report in reports.values()) or min(fired.values()) < 100)


if __name__ == "__main__":
    main()
