"""Each language's own parser judges which functions Cognate finds."""

import json
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import functions
from harness import BIN, ROOT, cognate, read_rows

# Valid lines that the grammars refuse.
NEW_SYNTAX = {
    ".py": "\nclass Later[T = int]: pass\n",
    ".go": "\nvar later = new(1 + 2)\n",
    ".js": "\nconst later = <p>this & that</p>;\n",
}


def real_tree(language):
    if language == "python":
        return Path(json.__file__).parents[1] / "asyncio"
    if language == "typescript":
        return Path(shutil.which("npm")).resolve().parents[1] / "lib"
    if shutil.which("go") is None:
        pytest.skip("Go is not installed")
    return Path(subprocess.check_output(["go", "env", "GOROOT"], text=True).strip(), "src", "text")


@pytest.mark.parametrize("language", ["python", "go", "typescript"])
def test_real_code_keeps_its_functions_beside_new_syntax(language, tmp_path):
    draws = random.Random(0)
    for number, file in enumerate(sorted(real_tree(language).rglob("*"))):
        if file.suffix in NEW_SYNTAX:
            ending = NEW_SYNTAX[file.suffix] if draws.random() < 0.7 else ""
            (tmp_path / f"{number}{file.suffix}").write_text(file.read_text() + ending)
    report = functions.measure(language, [tmp_path], cognate=BIN / "cognate")
    assert report["functions"] > 400
    assert report["found"] >= 0.995
    assert report["only_cognate_finds"] <= 0.005 * report["functions"]


def test_headers_full_of_macros_keep_their_functions():
    headers = Path(sys.prefix, "include", "spdlog", "details")
    flags = [f"-I{sys.prefix}/include", "-DSPDLOG_FMT_EXTERNAL"]
    report = functions.measure("cpp", [headers], flags, cognate=BIN / "cognate")
    assert report["functions"] > 100
    assert report["found"] >= 0.99


def test_a_function_counts_only_with_its_line_and_name():
    expected = [functions.Function("a", range(line, line + 1), name) for line, name in [(1, "f"), (1, "f"), (5, "g")]]
    assert functions.take_matches(expected, {("a", "f"): [1], ("a", "g"): [6], ("b", "g"): [5]}) == expected[1:]


def test_cognate_reads_all_of_its_own_source(tmp_path):
    folders = [ROOT / name for name in ("src", "benchmarks", "scripts", "tests")]
    # Without --skip-broken, a file that it cannot read is an error.
    done = cognate("embed", functions.TINY_MODEL, *folders, "-o", tmp_path / "a.npy", "--rows", tmp_path / "rows.jsonl")
    assert "unclosed" not in done.stderr
    read = {Path(row["file"]) for row in read_rows(tmp_path / "rows.jsonl")}
    assert set((ROOT / "src").rglob("*.cpp")) - read == set()
