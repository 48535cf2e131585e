"""Corpora through the command: against git, and against Python's pickle writer."""

import gzip
import os
import pickle
import random
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from harness import FUNCTIONS, ROOT, SOURCE, VARIANTS, cognate, final_tensors, pretrain, read_rows, write_rows

FOLDERS = ["a", "b", "ab", "a b", "[a]"]
FILES = ["a.js", "b.js", "ab.js", "A.js", "a b.js", "#a.js", "!a.js", "*.js", "é.js", "[a.js"]
PARTS = [*FOLDERS, *FILES, *["*", "**", "*.js"] * 3, "***", "a*", "?", "?.js", "??.js", "[ab]", "[!a]*", "[^a-b].js"]
PARTS += ["[[:upper:]].js", "[]a]*", "[a/b]", r"\#a.js", r"\!a.js", r"\*.js", r"\[a]", "a\\", r"a\ b", "*a**", ""]


def embed(model, folder, *arguments, **options):
    """The log, the vectors and the places of their rows."""
    done = cognate("embed", model, *arguments, "-o", folder / "out.npy", "--rows", folder / "out.jsonl", **options)
    return done.stderr, np.load(folder / "out.npy"), read_rows(folder / "out.jsonl")


def random_rules(rng):
    def rule():
        body = "/".join(rng.choices(PARTS, k=rng.choice([1, 1, 1, 2, 2, 3])))
        return rng.choice(["", "", "!"]) + rng.choice(["", "", "/"]) + body + rng.choice(["", "", "", "/", "  ", "\\ "])

    ending = rng.choice(["\n", "\r\n"])
    return (
        rng.choice(["", "\ufeff"]) + ending.join(rule() for _ in range(rng.randrange(1, 7))) + rng.choice(["", ending])
    )


def grow(rng, folder, depth):
    folder.mkdir()
    for name in rng.sample(FILES, 4):
        (folder / name).write_text("function f() {}")
    if depth == 0 or rng.random() < 0.3:
        (folder / ".gitignore").write_text(random_rules(rng))
    for name in rng.sample(FOLDERS, 2 if depth < 2 else 0):
        grow(rng, folder / name, depth + 1)


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_it_ignores_what_git_ignores(tmp_path, trained):
    def git(*arguments):
        env = {"PATH": os.environ["PATH"], "HOME": tmp_path, "GIT_CONFIG_NOSYSTEM": "1"}
        return subprocess.run(["git", *arguments], cwd=root, env=env, check=True, capture_output=True, text=True).stdout

    root, rng = tmp_path / "repository", random.Random(int(os.environ.get("SEED", "1")))
    (root / "trees").mkdir(parents=True)
    git("init")
    (root / ".git" / "info").mkdir(exist_ok=True)
    (root / ".git" / "info" / "exclude").write_text("A.js\n/trees/1*/b.js\n")
    (root / ".gitignore").write_text("!trees/2*/A.js\n/trees/*3/ab/\n")
    for number in range(200):
        grow(rng, root / "trees" / str(number), 0)
    expected = {name for name in git("ls-files", "-z", "--others", "--exclude-standard").split("\0") if ".js" in name}
    assert 2000 < len(expected) < 5000  # of 5,600
    for folder in (root, root / "trees"):
        log, _, places = embed(trained, tmp_path, folder)
        assert {str(Path(place["file"]).relative_to(root)) for place in places} == expected
        assert "ignored files" in log


@pytest.mark.parametrize("protocol", [0, 3, 5])
def test_a_pickle_gives_what_the_same_rows_do(tmp_path, trained, protocol):
    whole = [{f"function f{number % 900}(a) {{ é }}"} for number in range(1200)]
    shared = next(iter(whole[0]))
    elements = [*whole, whole[1], (shared, "b"), ["ction (a) {}"], ["on(a) {}"], ["n => f(n)"], {"\ud83d é"}, "plain"]
    elements.append({"function": "nction g() {}", "identifier": "g", "nwo": "a/b"})
    expected = [next(iter(variants)) for variants in whole]
    expected += [
        expected[1],
        shared,
        "function (a) {}",
        "on(a) {}",
        "n => f(n)",
        "\ufffd é",
        "plain",
        "function g() {}",
    ]
    corpus = tmp_path / "corpus.pickle.gz"
    corpus.write_bytes(gzip.compress(pickle.dumps(elements, protocol) + pickle.dumps([["more"]], protocol)))
    _, vectors, places = embed(trained, tmp_path, corpus)
    rows = write_rows(tmp_path / "rows.jsonl", [[code] for code in [*expected, "more"]])
    np.testing.assert_array_equal(vectors, embed(trained, tmp_path, rows)[1])
    assert places[-2] == {"file": str(corpus), "line": len(elements), "name": "g"}


def test_a_pickle_trains_as_its_rows_do(tmp_path):
    corpus = tmp_path / "known-by-its-content"
    corpus.write_bytes(pickle.dumps(read_rows(VARIANTS)))
    pretrain(tmp_path / "pickled", {"data.train": corpus})
    pretrain(tmp_path / "rows", {"data.train": VARIANTS})
    assert final_tensors(tmp_path / "pickled") == final_tensors(tmp_path / "rows")


def test_hostile_files_are_refused_with_the_reason(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    noise, good = random.Random(1).randbytes(1 << 20), gzip.compress(pickle.dumps(read_rows(VARIANTS)))
    for name, content, reason in [
        ("line.js", b"a();" * 12_500_000, "over 8 MiB"),
        ("line.jsonl", b'["' + b"a" * 50_000_000 + b'"]', "over 32 MiB"),
        ("deep.js", b"(" * 100_000 + b"1" + b")" * 100_000, "nested"),
        ("deep.jsonl", b"[" * 100_000 + b"]" * 100_000, "nested over 1024"),
        ("deep.pickle", b"]" * 100_000 + b"a" * 99_999 + b".", "nested over 1000"),
        ("noise.js", noise, "binary"),
        ("noise.jsonl", noise, "mostly broken"),
        ("noise.pickle", noise, "cannot read the pickle"),
        ("cut.pickle.gz", good[:-4], "truncated"),
        ("dict.pickle", pickle.dumps({"a": 1}), "a dict, not a list"),
        ("trap.pickle", pickle.dumps([Trap()]), "an object of posix.mkdir"),
    ]:
        (tmp_path / name).write_bytes(content)
        assert reason in cognate("tokenizer", tmp_path / name, "-o", tmp_path / "out.model", status=2).stderr
        (tmp_path / name).unlink()
    assert not (tmp_path / "made").exists()


def test_embed_says_what_a_folder_does_not_give(tmp_path, trained):
    tree = Path(shutil.copytree(SOURCE, tmp_path / "tree"))
    shutil.copytree(SOURCE, tree / "vendor")
    (tree / "line.js").write_bytes(b"a();" * 3_000_000)
    (tree / "noise.js").write_bytes(random.Random(1).randbytes(10_000))
    log, vectors, _ = embed(trained, tmp_path, tree)
    for said in ("skipped 1 vendored folder", "noise.js: a binary file", "skipped 1 binary file, 1 minified file"):
        assert said in log
    assert len(embed(trained, tmp_path, tree, "--include-vendored")[1]) == 2 * len(vectors)


def test_embed_gives_one_vector_for_each_row_of_any_layout(tmp_path, trained):
    places = embed(trained, tmp_path, ROOT / "data" / "layouts.jsonl")[2]
    assert [place["line"] for place in places] == [1, 2, 3, 4]


def test_a_weighted_run_over_a_glob_resumes_exactly(tmp_path):
    settings = {
        "data.train": [SOURCE / "t*.js", FUNCTIONS, VARIANTS],
        "data.weights": [1, 0.25, 2.5],
        "data.drop_duplicates": True,
        "optimizer.decay_steps": 6,
        "train.steps": 6,
    }
    assert "has 8 examples, and gives 2" in pretrain(tmp_path / "whole", settings).stderr
    pretrain(tmp_path / "parts", {**settings, "train.steps": 2, "data.workers": 0})
    refused = cognate("resume", tmp_path / "parts", "--set", "data.weights=[1, 1, 1]", status=2)
    assert "data.weights cannot change on resume, and was [1.0, 0.25, 2.5]" in refused.stderr
    cognate("resume", tmp_path / "parts", "--set", "train.steps=6")
    assert final_tensors(tmp_path / "parts") == final_tensors(tmp_path / "whole")


def test_settings_that_cannot_apply_are_refused(tmp_path):
    settings = {"data.weights": [1, 2], "data.split_by": "repository", "data.language": "pyhton"}
    log = pretrain(tmp_path / "run", settings, status=2).stderr
    assert all(key in log for key in settings)
    assert "numbers above 0" in pretrain(tmp_path / "run", {"data.weights": [0]}, status=2).stderr


def test_the_log_counts_the_examples_of_each_source(tmp_path, quick):
    for name, count in (("small.jsonl", 10), ("large.jsonl", 30)):
        write_rows(tmp_path / name, [{"code": f"function f() {{ return {name[0]}{i}; }}"} for i in range(count)])
    settings = {"data.train": [tmp_path / "small.jsonl", tmp_path / "large.jsonl"], "train.steps": None}
    log = pretrain(tmp_path / "run", {**quick, **settings, "train.epochs": 2}).stderr
    assert "examples: 20 from small.jsonl, 60 from large.jsonl" in log
