"""`cognate mine`: which pairs a repository gives, and their negatives."""

import json
import os
import subprocess

import pytest
from torch.nn import functional

from harness import cognate, read_rows, write_rows
from released import embed
from tuning import DOCSTRINGS

SOURCES = {
    "a.py": """def load(path):
    \"\"\"Read the settings of a
    :class:`Project` from disk.

    More that is left out.
    \"\"\"
    return open(path).read()

def parseHTTPHeader(line):
    \"\"\"TODO: write the documentation\"\"\"
    name, value = line.split(":")
    return name, value or parseHTTPHeader(value)

def test_load_twice():
    assert load("a") == load("a") and load("b") != load("c")

def again(file):
    \"\"\"read the settings of a `Project` from disk.\"\"\"
    return file.read()
""",
    "B.java": """class B {
  /** Counts the {@code null} items of a {@link List}. <p>Slowly. @param x */
  int count(List x) { return 0; }
  /** {@inheritDoc} */
  int size() { return 1; }
  // return new Thing(a, b, c);
  int make() { return 2; }
}
""",
    "c.go": "package c\n\n// Sum adds up the numbers.\nfunc Sum(x []int) int { return 0 }\n",
    "d.go": "// Code generated. DO NOT EDIT.\npackage c\n\n// Get gives the field.\nfunc Get() int { return 0 }\n",
    "e.js": "/** 把列表按长度排序 */\nfunction order(x) { return x; }\n",
}


def mined(*arguments, **options):
    return [json.loads(line) for line in cognate("mine", *arguments, **options).stdout.splitlines()]


def test_docs_and_names_make_pairs_and_boilerplate_does_not(tmp_path):
    for name, text in SOURCES.items():
        (tmp_path / name).write_text(text)
    rows = mined(".", cwd=tmp_path)
    assert [(row["path"], row["line"], row["language"], row["mined_from"], row["docstring"]) for row in rows] == [
        ("./B.java", 3, "java", "docs", "Counts the null items of a List."),
        ("./a.py", 1, "python", "docs", "Read the settings of a `Project` from disk."),
        ("./a.py", 9, "python", "names", "parse http header"),
        ("./c.go", 4, "go", "docs", "adds up the numbers."),
        ("./e.js", 2, "javascript", "docs", "把列表按长度排序"),
    ]
    assert "settings" not in rows[1]["code"] and "open(path)" in rows[1]["code"]
    assert rows[2]["code"].startswith("def f(line)") and rows[2]["code"].endswith("or f(value)")
    assert mined(tmp_path, "--pairs", "names,commits")[0]["docstring"] == "parse http header"
    cognate("mine", ".", "-o", "pairs.jsonl.gz", cwd=tmp_path)
    assert read_rows(tmp_path / "pairs.jsonl.gz") == rows == mined(tmp_path / "pairs.jsonl.gz")


@pytest.fixture
def repository(tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=tmp_path, check=True, capture_output=True)

    def commit(subject, first, second):
        (tmp_path / "a.py").write_text(f"def first(x):\n    {first}\n\ndef second(y):\n    {second}\n")
        git("add", ".")
        git("commit", "-m", subject)

    git("init")
    commit("Initial commit", "return None", "return False")
    commit("Round the price down", "return int(x)", "return False")
    commit("fix(cart): Round the price to whole cents (#12)", "return round(x, 2)", "return False")
    commit("Fix a typo in the second", "return round(x, 2)", "return True")
    (tmp_path / "moved").mkdir()
    (tmp_path / "a.py").rename(tmp_path / "moved" / "a.py")
    return git


def test_a_commit_describes_the_function_that_still_holds_its_lines(tmp_path, repository):
    (row,) = mined(tmp_path / "moved")
    assert (row["docstring"], row["mined_from"]) == ("Round the price to whole cents", "commits")
    assert row["code"] == "def first(x):\n    return round(x, 2)"


def test_no_program_that_a_repository_names_is_run(tmp_path, repository):
    (tmp_path / ".git" / "info" / "attributes").write_text("*.py diff=own filter=own\n")
    for key in (
        "diff.external",
        "diff.own.textconv",
        "diff.own.command",
        "core.fsmonitor",
        "core.pager",
        "filter.own.clean",
    ):
        repository("config", key, f"touch {tmp_path}/ran; cat")
    assert len(mined(tmp_path)) == 1 and not (tmp_path / "ran").exists()


def test_without_git_the_other_pairs_are_still_made(tmp_path, repository):
    (tmp_path / "c.go").write_text(SOURCES["c.go"])
    done = cognate("mine", tmp_path, env={**os.environ, "PATH": str(tmp_path)})
    assert "`git log` failed: it cannot be started" in done.stderr and len(done.stdout.splitlines()) == 1


@pytest.mark.parametrize("margin", [0, 0.01])
def test_negatives_are_the_nearest_below_the_margin(tmp_path, trained, device, margin):
    count = 2100 if device["run.device"] == "cpu" and margin else 60  # more than a tile
    pairs = [{"docstring": f"add {n} to it", "code": f"x => x + {n * 7919 % 10007}"} for n in range(count)]
    flags = ["--model", trained, "--negatives", 4, "--margin", margin, "--device", device["run.device"]]
    rows = mined(write_rows(tmp_path / "pairs.jsonl", pairs), *flags)
    texts, functions = ([pair[key] for pair in pairs] for key in ("docstring", "code"))
    vectors = functional.normalize(embed(trained, tmp_path, texts=texts + functions))
    cosines, places = vectors[:count] @ vectors[count:].T, {code: n for n, code in enumerate(functions)}
    assert [row["docstring"] for row in rows] == texts and any(len(row["negatives"]) == 4 for row in rows)
    for n, row in enumerate(rows):
        chosen = [places[code] for code in row["negatives"]]
        assert row["scores"] == pytest.approx(cosines[n, [n, *chosen]].tolist(), abs=1e-5)
        assert n not in chosen and all(score < row["scores"][0] - margin + 1e-6 for score in row["scores"][1:])
        missed = cosines[n] < cosines[n, n] - margin - 3e-5
        missed[chosen] = False
        assert not missed.any() or (len(chosen) == 4 and cosines[n, missed].max() < row["scores"][-1] + 1e-5)


def test_flags_for_negatives_need_a_model_and_no_input_is_replaced(tmp_path):
    assert "requires --model" in cognate("mine", DOCSTRINGS, "--negatives", 2, status=2).stderr
    rows = write_rows(tmp_path / "rows.jsonl", read_rows(DOCSTRINGS))
    cognate("mine", rows, "-o", rows, status=2)
    assert read_rows(rows) == read_rows(DOCSTRINGS)
