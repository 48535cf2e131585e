import json
import random
import re
import shutil

import numpy as np
import pytest

from harness import FUNCTIONS, SOURCE, cognate, write_rows
from tuning import SEARCH, TASKS, finetune

QUERY = "function sum(list) {\n  return list.reduce((a, b) => a + b, 0);\n}"


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "query.js").write_text(QUERY + "\n")
    return shutil.copytree(SOURCE, tmp_path / "my códe")


def search(model, tree, *options):
    """The results, and how many files were read and functions embedded."""
    done = cognate("search", model, tree, "--code", tree.parent / "query.js", "--json", *options)
    work = re.search(r"read (\d+) files? and embedded (\d+)", done.stderr)
    return json.loads(done.stdout), (int(work[1]), int(work[2]))


def clones(model, *arguments):
    found = json.loads(cognate("clones", model, *arguments, "--json").stdout)
    return [(match["score"], [place["name"] for place in match["functions"]]) for match in found]


def unit_vectors(model, folder, programs):
    cognate("embed", model, write_rows(folder / "rows.jsonl", [{"code": c} for c in programs]), "-o", folder / "v.npy")
    vectors = np.load(folder / "v.npy").astype(np.float64)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def write_short_functions(folder, count):
    """Each fits one chunk. Function i is called fi, and is on line i + 1."""
    draw = random.Random(0)
    words = ["a + b", "x.length", "list[i]", "Math.max(a)", "null", "'text'", "!done", "new Map()"]
    programs = [f"function f{i}() {{ return [{', '.join(draw.choices(words, k=3))}]; }}" for i in range(count)]
    folder.mkdir()
    (folder / "all.js").write_text("\n".join(programs))
    return programs


def test_search_ranks_by_the_cosine_of_embeds_vectors(tmp_path, trained, tree):
    programs = write_short_functions(tmp_path / "short", 200)
    vectors = unit_vectors(trained, tmp_path, [QUERY, *programs])
    cosines = vectors[1:] @ vectors[0]
    found, _ = search(trained, tmp_path / "short", "--top", 30)
    np.testing.assert_allclose([match["score"] for match in found], np.sort(cosines)[::-1][:30], atol=1e-5)
    for match in found:
        assert match["name"] == f"f{match['line'] - 1}"
        assert match["score"] == pytest.approx(cosines[match["line"] - 1], abs=1e-5)


def test_a_function_has_its_qualified_name_and_a_text_finds_its_doc_comment(tmp_path, trained, tree):
    header, body = "/** Zebra stripes. */\n  ", "run() { return 1; }"
    (tmp_path / "a.js").write_text(f"class Plain {{\n  {body}\n}}\nclass Told {{\n  {header}{body}\n}}\n")
    table = cognate("clones", trained, tmp_path / "a.js").stdout
    assert "1.000" in table and "Plain.run (1 line)" in table and "Told.run (1 line)" in table
    done = cognate("search", trained, tmp_path / "a.js", "--text", "zebra stripes", "--json")
    assert "embedded 1 function" in done.stderr
    text, told, plain = unit_vectors(trained, tmp_path, ["zebra stripes", header + body, body])
    found = {(match["name"], match["qualified_name"]): match["score"] for match in json.loads(done.stdout)}
    assert found == pytest.approx({("run", "Told.run"): text @ told, ("run", "Plain.run"): text @ plain}, abs=1e-5)


def test_clones_are_each_functions_best_partners(tmp_path, trained):
    programs = write_short_functions(tmp_path / "short", 1300)  # more than one tile
    vectors = unit_vectors(trained, tmp_path, programs)
    cosines = vectors @ vectors.T - 2 * np.eye(len(programs))
    fifth = np.sort(cosines, axis=1)[:, -5]
    threshold = round(float(np.median(fifth)), 5)
    found = clones(trained, tmp_path / "short", "--threshold", threshold)
    pairs = [tuple(int(name[1:]) for name in names) for _, names in found]
    assert len(set(pairs)) == len(pairs) > 1000
    scores = [score for score, _ in found]
    assert scores == sorted(scores, reverse=True)
    np.testing.assert_allclose(scores, [cosines[pair] for pair in pairs], atol=1e-5)
    floor = np.maximum(np.minimum.outer(fifth, fifth), threshold)
    assert all(cosines[pair] > floor[pair] - 1e-5 for pair in pairs)
    assert set(zip(*np.nonzero(np.triu(cosines > floor + 1e-5)), strict=True)) <= set(pairs)


def test_copies_are_one_group_and_a_function_is_no_clone_of_its_insides(tmp_path, trained, tree):
    for name in ("a.js", "b.js"):
        (tree / name).write_text("function outer() { function inner() { return 1; } }\n")
    (tree / "c.js").write_bytes(b"\xef\xbb\xbf\r\n" + QUERY.replace("\n", "\r\n").encode())
    found = clones(trained, tree, tree / "c.js", tmp_path / "query.js", "--threshold", -1)
    assert found[:3] == [(1, ["sum", "sum"]), (1, ["outer", "outer"]), (1, ["inner", "inner"])]
    assert clones(trained, tree / "a.js", "--threshold", -1) == []
    assert clones(trained, tree, "--threshold", 1, "--min-lines", 2) == []


def test_a_link_is_no_copy_and_skipped_files_are_counted_each_time(trained, tree):
    (tree / "link.js").symlink_to(tree / "text.js")
    (tree / "bundle.min.js").write_text(QUERY)
    for _ in range(2):
        log = cognate("clones", trained, tree).stderr
        assert "found 0 groups of copies" in log and "skipped 1 minified file" in log


def test_many_copies_leave_room_in_the_table_for_near_ones(tmp_path, trained):
    write_short_functions(tmp_path / "short", 30)
    shutil.copy(tmp_path / "short" / "all.js", tmp_path / "short" / "again.js")
    table = cognate("clones", trained, tmp_path / "short", "--threshold", 0.8, "--pairs").stdout
    scores = re.findall(r"^ ?(-?\d\.\d+) ", table, re.MULTILINE)
    assert len(scores) == 20 and set(scores[:10]) == {"1.000"} and float(scores[-1]) < 1


def test_the_end_of_a_long_function_counts(tmp_path, trained):
    start = "function long() {\n" + "  total = total + step(total);\n" * 60
    ending = "".join(f"  console.log('#{'?!' * i}', {i * 7919}, /[a-z]+/g);\n" for i in range(12))
    (tmp_path / "tree").mkdir()
    (tmp_path / "tree" / "a.js").write_text(start + "}")
    (tmp_path / "tree" / "b.js").write_text(start + ending + "}")
    (tmp_path / "query.js").write_text(ending)
    found, _ = search(trained, tmp_path / "tree")
    assert [match["last_line"] for match in found] == [74, 62]
    assert found[0]["score"] > found[1]["score"] + 0.01
    assert clones(trained, tmp_path / "tree", "--threshold", 0)[0][0] < 0.9999


def test_only_what_changed_is_read_and_embedded(tmp_path, trained, tree):
    first, work = search(trained, tree, "--top", 1000)
    assert work == (3, len(first))
    assert search(trained, tree, "--top", 1000) == (first, (0, 0))

    (tree / "text.js").write_text(f"\n{QUERY}\n" + (tree / "text.js").read_text())
    found, work = search(trained, tree)
    assert work == (1, 1)
    assert found[0] == {"score": 1, "file": str(tree / "text.js"), "line": 2, "last_line": 4, "name": "sum"}

    (tree / "text.js").rename(tree / "moved.js")
    (tree / "tasks.js").unlink()
    updated, work = search(trained, tree, "--top", 1000)
    assert work == (1, 0)
    fresh, _ = search(trained, tree, "--top", 1000, "--index", tmp_path / "fresh")
    assert [{**match, "score": pytest.approx(match["score"], abs=1e-5)} for match in fresh] == updated


def test_an_index_goes_with_the_models_content(tmp_path, trained, tree):
    run = shutil.copytree(trained, tmp_path / "run")
    cognate("export", run, "-o", tmp_path / "export")
    before, work = search(run, tree)
    assert search(tmp_path / "export", tree) == (before, (0, 0))
    cognate("resume", run, "--set", "train.steps=5")
    after, again = search(run, tree)
    assert again == work and after != before
    assert len(list((tmp_path / "cache" / "indexes").iterdir())) == 1
    assert search(run, tree, "--pool", "max")[1] == work
    assert search(run, tree) == (after, (0, 0))


def test_a_damaged_index_is_made_again_and_one_that_cannot_be_saved_still_answers(tmp_path, trained, tree):
    expected = search(trained, tree)
    (index,) = (tmp_path / "cache" / "indexes").iterdir()
    whole = index.read_bytes()
    for damaged in (b"", whole[:20000], whole[:17000] + b"\xff\xff" + whole[17002:], whole.replace(b"rows", b"cols")):
        index.write_bytes(damaged)
        assert search(trained, tree) == expected
    assert search(trained, tree, "--index", index / "below a file") == expected


def test_a_file_that_does_not_parse_is_named_and_names_stay_text(trained, tree):
    (tree / "broken.js").write_text("function (((\n")
    (tree / "\x1b[31m.js").write_text(QUERY)
    for _ in range(2):
        done = cognate("search", trained, tree, "--code", "-", "--top", 2, input=QUERY)
        assert "broken.js:1:" in done.stderr
        assert re.fullmatch(r" 1\.000  .*/\\x1b\[31m\.js:1 +sum \(3 lines\)\n 0\.\d+  .*\n", done.stdout)


@pytest.mark.parametrize("settings", [SEARCH, TASKS["twin"]], ids=["search", "twin"])
def test_text_gets_a_warning_unless_the_model_saw_some(tmp_path, trained, quick, tree, settings):
    assert "never saw text" in cognate("search", trained, tree, "--text", "split a list").stderr
    finetune(tmp_path / "run", {**quick, **settings})
    done = cognate("search", tmp_path / "run", tree, "--text", "split a list", "--json")
    assert "warning:" not in done.stderr
    as_code = cognate("search", tmp_path / "run", tree, "--code", "-", "--json", input="split a list").stdout
    assert (as_code == done.stdout) == (settings is SEARCH)


def test_bad_usage(tmp_path, trained, tree):
    (tmp_path / "empty").mkdir()
    for arguments, message in [
        ([tree], "--code"),
        ([tree, "--text", "a", "--code", tmp_path / "query.js"], "--code"),
        ([tree, "--text", " "], "is empty"),
        ([tree, "--code", tmp_path / "none.js"], "none.js"),
        ([tmp_path / "none", "--text", "a"], "does not exist"),
        ([tmp_path / "empty", "--text", "a"], "holds no source code"),
        ([FUNCTIONS, "--text", "a"], "is not source code"),
        ([tree, "--text", "a", "--index", tmp_path / "query.js"], "give a folder"),
    ]:
        assert message in cognate("search", trained, *arguments, status=2).stderr


def test_each_precision_has_an_index_of_its_own(trained, tree, device):
    there = "--device", device["run.device"]
    exact, work = search(trained, tree, *there)
    rounded, again = search(trained, tree, *there, "--precision", "fp16")
    assert again == work
    assert [one["score"] for one in rounded] == pytest.approx([one["score"] for one in exact], abs=2e-3)
    assert search(trained, tree, *there) == (exact, (0, 0))
