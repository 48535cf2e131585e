"""Each language's own compiler or interpreter judges the transforms that claim to keep behaviour."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import augment_behaviour
import augment_validity
from augmenting import make_variants
from harness import BIN
from programs import Arithmetic, scoping

HERE = Path(__file__).parent
LANGUAGES = ["javascript", "typescript", "python", "java", "cpp", "go"]


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == 0, (done.stdout + done.stderr)[:4000]
    return done.stdout


def run_python(code):
    names = {}
    exec(code, names)
    return repr(names["f"](2, 3))


def run_java(programs, folder):
    classes = "".join(f"class P{i} {{\n{code}\n}}\n" for i, code in enumerate(programs))
    calls = "".join(f'System.out.println(("" + P{i}.f(2, 3)).replace("\\n", "|"));\n' for i in range(len(programs)))
    (folder / "Main.java").write_text(
        f"public class Main {{ public static void main(String[] a) {{\n{calls}}} }}\n{classes}"
    )
    return output("java", "-XX:TieredStopAtLevel=1", folder / "Main.java").splitlines()


def run_cpp(programs, folder):
    spaces = "".join(f"namespace p{i} {{\n{code}\n}}\n" for i, code in enumerate(programs))
    calls = "".join(f'printf("%d\\n", p{i}::f(2, 3));\n' for i in range(len(programs)))
    start = "#include <cstdio>\n#include <initializer_list>\nint n = 6;\n"
    (folder / "main.cpp").write_text(f"{start}{spaces}int main() {{\n{calls}}}\n")
    output(os.environ.get("CXX", "g++"), "-w", "-fwrapv", folder / "main.cpp", "-o", folder / "main")
    return output(folder / "main").splitlines()


def run_go(programs, folder):
    if shutil.which("go") is None:
        pytest.skip("Go is not installed")
    calls = "".join(f'fmt.Printf("%#v\\n", func{code.removeprefix("func f")}(2, 3))\n' for code in programs)
    (folder / "main.go").write_text(f'package main\nimport "fmt"\nfunc main() {{\n{calls}}}\n')
    return output(
        "go", "run", "-gcflags=-N -l", folder / "main.go", env={**os.environ, "CGO_ENABLED": "0"}
    ).splitlines()


def results_of(language, programs, folder):
    if language == "python":
        return [run_python(code) for code in programs]
    if language.endswith("script"):
        return json.loads(output("node", HERE / "run_variants.js", language, input=json.dumps(programs)))
    return {"java": run_java, "cpp": run_cpp, "go": run_go}[language](programs, folder)


def same_results(language, programs, count, folder):
    """Half of the variants are made from a variant, which has dead code and constants to work on."""
    rows = make_variants(programs, language, count, cognate=BIN / "cognate").rows
    again = make_variants([row[1] for row in rows], language, count, seed=1, cognate=BIN / "cognate")
    assert again.unparsed == 0
    rows = [row + more[1:] for row, more in zip(rows, again.rows, strict=True)]
    results = iter(results_of(language, [code for row in rows for code in row], folder))
    expected = []
    for row in rows:
        expected.append(str(next(results)))
        for variant in row[1:]:
            assert str(next(results)) == expected[-1], f"{row[0]}\nbecame\n{variant}"
    assert sum(len(set(row)) > 1 for row in rows) > 0.8 * len(rows)
    return expected


@pytest.mark.parametrize("language", LANGUAGES)
def test_traps(language, tmp_path):
    traps = (HERE / "traps" / f"{language}.txt").read_text().strip().split("\n---\n")
    results = same_results(language, traps, 12 if language in ("java", "go") else 30, tmp_path)
    assert not [result for result in results if result.startswith("throws")]


@pytest.mark.parametrize("language", LANGUAGES)
def test_generated_arithmetic(language, tmp_path):
    maker = Arithmetic(random.Random(0), language)
    count = 300 if language in ("javascript", "python") else 40
    results = same_results(language, [maker.function() for _ in range(count)], 2, tmp_path)
    assert len(set(results)) > count / 3


def test_generated_scopes(tmp_path):
    draws = random.Random(0)
    results = same_results("javascript", [scoping(draws) for _ in range(700)], 4, tmp_path)
    assert sum(not result.startswith("throws") for result in results) > 350


def test_variants_of_real_code_compile():
    npm = Path(shutil.which("npm")).resolve().parents[1]
    for language, source in [("javascript", npm / "lib"), ("python", Path(json.__file__).parents[1] / "email")]:
        report = augment_validity.check(language, source, variants=4, cognate=BIN / "cognate")
        assert report["valid_originals"] > 400
        assert report["invalid_variants"] == 0
        assert report["identical_pairs"] < 0.02


def test_libraries_pass_their_own_tests(tmp_path):
    subjects = [
        augment_behaviour.python_modules(
            tmp_path, sys.executable, ["difflib", "statistics", "_pydecimal"], doctests=True
        ),
        *augment_behaviour.npm_libraries(tmp_path, ["minimist"]),
    ]
    for subject in subjects:
        report = augment_behaviour.check(subject, seeds=2, cognate=BIN / "cognate")
        assert report.passed > 40
        assert report.changed == []
