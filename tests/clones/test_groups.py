import json
import random
import re
import shutil

import networkx
import numpy as np
import pytest

from copies import DISGUISED, ORIGINAL, OTHER, groups, make_tree, names
from harness import cognate, write_rows

PAIR = ["load_settings", "read_options"]
MEANING = (
    r"cosine of (\S+), calibrated: (\S+)% of (\d+) transformed .* and (\S+)% of (\d+) unrelated .* overlap of (\S+),"
)


@pytest.fixture
def tree(tmp_path):
    return make_tree(tmp_path / "tree")


def random_function(draw, name):
    calls = (f"  a.{draw.choice('pqrs')}({draw.randrange(4)}, b);\n" for _ in range(draw.randrange(4, 12)))
    return f"function {name}(a, b) {{\n{''.join(calls)}}}\n"


def test_a_disguised_copy_is_found_on_each_device(trained, tree, device):
    (group,) = groups(trained, tree, "--device", device["run.device"])
    assert names([group]) == [PAIR]
    (link,) = group["links"]
    assert link["functions"] == [0, 1] and link["score"] == group["score"] < 1 and 0.56 < link["overlap"] < 1


def test_the_printed_settings_give_the_same_groups_and_say_what_they_mean(tmp_path, trained, tree):
    done = cognate("clones", trained, tree, "--json")
    threshold, copies, _, _, _, overlap = re.search(MEANING, done.stderr).groups()
    assert float(copies) >= 99
    assert groups(trained, tree, "--threshold", threshold, "--overlap", overlap) == json.loads(done.stdout)
    score = json.loads(done.stdout)[0]["score"]
    assert groups(trained, tree, "--threshold", score + 1e-4, "--overlap", overlap) == []
    assert groups(trained, tree, "--overlap", 0.99) == []
    assert re.search(MEANING, cognate("clones", trained, tree, "--pool", "max").stderr)[1] != threshold


def test_the_share_of_unrelated_pairs_is_that_of_embeds_vectors(tmp_path, trained):
    draw = random.Random(0)
    letters = "abcdefghijklmnopqrstuvwxyz"
    bodies = ["".join(f"a.{''.join(draw.choices(letters, k=3))}();" for _ in range(8)) for _ in range(30)]
    programs = [f"function f(a){{{body}}}" for body in bodies]
    (tmp_path / "all.js").write_text("\n".join(programs))
    threshold, _, _, share, count, _ = re.search(
        MEANING, cognate("clones", trained, tmp_path / "all.js").stderr
    ).groups()
    rows = write_rows(tmp_path / "rows.jsonl", [{"code": code} for code in programs])
    assert "0 were truncated" in cognate("embed", trained, rows, "--normalize", "-o", tmp_path / "v.npy").stderr
    vectors = np.load(tmp_path / "v.npy")
    cosines = (vectors @ vectors.T)[np.triu_indices(30, 1)]
    assert int(count) == len(cosines)
    assert float(share) == pytest.approx(100 * np.mean(cosines >= float(threshold)), abs=0.3)


def test_groups_are_the_connected_parts_of_the_pairs(tmp_path, trained):
    draw = random.Random(1)
    text = "".join(random_function(draw, f"f{i}") for i in range(200))
    (tmp_path / "all.js").write_text(text + random_function(random.Random(1), "f0"))
    scores = [pair["score"] for pair in groups(trained, tmp_path / "all.js", "--threshold", -1)]
    flags = [tmp_path / "all.js", "--threshold", scores[120] - 5e-7]
    graph = networkx.Graph()
    for pair in groups(trained, *flags):
        assert "links" not in pair
        graph.add_edge(*(function["line"] for function in pair["functions"]), weight=pair["score"])
    found = groups(trained, *flags, "--groups")
    assert max(len(group["functions"]) for group in found) > 2 and len(found) > 3
    expected = {frozenset(part): graph.subgraph(part) for part in networkx.connected_components(graph)}
    for group in found:
        part = expected.pop(frozenset(function["line"] for function in group["functions"]))
        weights = sorted(weight for *_, weight in networkx.maximum_spanning_tree(part).edges(data="weight"))
        assert sorted(link["score"] for link in group["links"]) == weights and group["score"] == weights[0]
    assert not expected


@pytest.mark.parametrize("flags", [[], ["--threshold", -1]], ids=["calibrated", "by cosine"])
def test_after_any_changes_it_answers_as_with_nothing_kept(tmp_path, trained, flags):
    draw, tree = random.Random(2), tmp_path / "tree"
    tree.mkdir()

    def rewrite(file):
        functions = (random_function(draw, f"f{file}_{i}") for i in range(draw.randrange(1, 30)))
        (tree / f"{file}.js").write_text("".join(functions))

    def scores(*more):
        done = cognate("clones", trained, tree, *flags, "--pairs", "--json", *more)
        return re.findall(MEANING, done.stderr), sorted(pair["score"] for pair in json.loads(done.stdout))

    for file in range(8):
        rewrite(file)
    for turn in range(4):
        kept, fresh = scores(), scores("--index", tmp_path / str(turn))
        assert kept[0] == fresh[0] and len(kept[1]) > 10
        np.testing.assert_allclose(kept[1], fresh[1], atol=1e-5)
        rewrite(draw.randrange(10))
        draw.choice(sorted(tree.iterdir())).unlink()


def test_damaged_comparisons_are_made_again(tmp_path, trained, tree):
    expected = groups(trained, tree)
    kept = list((tmp_path / "cache" / "indexes" / "clones").iterdir())
    assert len(kept) == 3
    for damage in (lambda whole: b"", lambda whole: whole[:-9], lambda whole: whole[:30] + b"\xff" + whole[31:]):
        for file in kept:
            file.write_bytes(damage(file.read_bytes()))
        assert groups(trained, tree) == expected


def test_a_fresh_checkout_is_not_parsed_again(tmp_path, trained, tree):
    expected = groups(trained, tree)
    shutil.copytree(tree.rename(tmp_path / "old"), tree)
    (tree / "text.js").write_text("\n" + (tree / "text.js").read_text())
    done = cognate("clones", trained, tree, "--json")
    assert "read 1 file and embedded 0" in done.stderr and json.loads(done.stdout) == expected


def test_short_functions_must_be_the_same_and_one_function_is_enough(tmp_path, trained):
    (tmp_path / "a.py").write_text("def size(self):\n    return self.count\n")
    assert groups(trained, tmp_path / "a.py") == []
    (tmp_path / "b.py").write_text("def size(self):\n    return self.count\ndef total(self):\n    return self.count\n")
    assert names(groups(trained, tmp_path / "a.py", tmp_path / "b.py")) == [["size", "size"]]


@pytest.mark.parametrize(
    ("pattern", "excludes"),
    [
        *((yes, True) for yes in ["tools", "tools/", "tools/**", "tree/tools/*.py", "./tree/tools", "opt*.{c,py}"]),
        *((no, False) for no in ["tool", "tree", "*.c", "other/tools"]),
    ],
)
def test_excluded_files_are_not_read(tmp_path, trained, tree, pattern, excludes):
    done = cognate("clones", trained, "tree", "--exclude", pattern, "--json", cwd=tmp_path)
    assert names(json.loads(done.stdout)) == ([] if excludes else [PAIR])
    assert ("read 4 files" in done.stderr and "1 excluded file" in done.stderr) == excludes
    assert ("matches no source file" in done.stderr) != excludes


def test_excluding_a_file_keeps_its_vectors(trained, tree):
    (tree / "more.py").write_text(ORIGINAL + DISGUISED.replace("debug", "info") + OTHER)
    expected = groups(trained, tree)
    (tree / "text.js").touch()
    assert names(groups(trained, tree, "--exclude", tree / "more.py", "--exclude", "*.js")) == [PAIR]
    done = cognate("clones", trained, tree, "--json")
    assert "read 0 files" in done.stderr and json.loads(done.stdout) == expected
    assert "narrow --exclude" in cognate("clones", trained, tree, "--exclude", "*", status=2).stderr
