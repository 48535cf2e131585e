"""No score may be had without reading the code, and no prediction may use the answer."""

import csv
import json
import random

import pytest

from harness import checkpoints, cognate, read_rows, write_rows
from tuning import CLONES, DOCSTRINGS, SEARCH, evaluate, finetune, predict

HOLDERS = {
    "one line": ("python", 'def f{n}(x): "{doc}"; return x', "{a} {b}", "{a} {b}"),
    "one word": ("python", "def f{n}(x):\n    # {doc}\n    return x", "{a}", "{a}"),
    "chinese": ("java", "/** {doc} */ int f{n}() {{ return 1; }}", "{han}", "{han}"),
    "escape": ("python", 'def f{n}(x):\n    """{doc}"""\n    return x', "{a}\\t{b}", "{a}\t{b}"),
    "markup": ("java", "/** {doc} */\nint f{n}() {{ return 1; }}", "{a} {{@code {b}}}", "{a} {b}"),
    "case": ("javascript", "function f{n}() {{ /* {doc} */ return 1; }}", "{A} {b}", "{a} {b}"),
}


@pytest.mark.parametrize("name", HOLDERS)
def test_a_description_in_the_code_is_taken_out(tmp_path, trained, name):
    language, code, inside, outside = HOLDERS[name]
    draw, rows = random.Random(0), []
    for n in range(20):
        a, b = ("".join(draw.choices("bcdfghklmnp", k=8)) for _ in "ab")
        words = {"a": a, "A": a.upper(), "b": b, "han": "".join(chr(0x4E00 + draw.randrange(2000)) for _ in range(6))}
        rows.append(
            {
                "language": language,
                "code": code.format(n=n, doc=inside.format(**words)),
                "docstring": outside.format(**words),
            }
        )
    assert evaluate(trained, write_rows(tmp_path / "rows.jsonl", rows), "--task=search")["tfidf"]["mrr"] < 0.06


def test_a_signature_that_reads_like_its_description_stays(tmp_path, trained):
    names = ["name", "size", "colour", "owner"]
    rows = [{"code": f"get {name}() {{\n  return this.x;\n}}", "docstring": f"get {name}"} for name in names]
    assert evaluate(trained, write_rows(tmp_path / "rows.jsonl", rows), "--task=search")["tfidf"]["mrr"] == 1


def test_copies_rank_in_the_order_of_their_rows(tmp_path, trained, device):
    texts = ["adds", "sums two numbers", "gives a total", "plus", "the sum"]
    rows = write_rows(
        tmp_path / "rows.jsonl", [{"code": "function f(a, b) { return a + b; }", "docstring": text} for text in texts]
    )
    options = ["--task=search", "--device", device["run.device"]]
    assert [line["answers"] for line in predict(trained, rows, *options)] == [[0, 1, 2, 3, 4]] * 5
    scores = evaluate(trained, rows, *options)
    assert scores["mrr"] == scores["tfidf"]["mrr"] == pytest.approx(sum(1 / rank for rank in range(1, 6)) / 5)


def test_predictions_of_clones_do_not_depend_on_labels(tmp_path, trained):
    def answers(labels):
        rows = write_rows(tmp_path / "rows.jsonl", [{"code": "f()", "label": label} for label in labels])
        return [line["answers"] for line in predict(trained, rows, "--task=clones")]

    assert answers("aabb") == answers("abab")


def test_rows_without_a_text_stay_candidates(tmp_path, trained, quick):
    rows = [row if i % 4 == 0 else {"code": row["code"]} for i, row in enumerate(read_rows(DOCSTRINGS))]
    data, found = write_rows(tmp_path / "rows.jsonl", rows), tmp_path / "found.jsonl"
    scores = evaluate(trained, data, "--task=search", "--predictions", found, "--top=9999")
    lines = read_rows(found)
    assert [len(line["answers"]) for line in lines] == [len(rows)] * len(rows[::4])
    expected = pytest.approx(sum(1 / (1 + line["answers"].index(int(line["index"]))) for line in lines) / len(lines))
    assert scores["mrr"] == expected
    assert json.loads(cognate("score", found, "--task=search", "--data", data, "--json").stdout)["mrr"] == expected
    finetune(tmp_path / "run", {**SEARCH, "init": trained, "data.valid": data, "train.steps": 1})
    assert (
        json.loads((checkpoints(tmp_path / "run")[0] / "progress.json").read_text())["first_validation"]["mrr"]
        == expected
    )


def test_source_files_give_pairs_without_the_description_in_the_code(tmp_path, quick):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "a.py").write_text(
        'def one(x):\n    """Zebra stripes.\n\n    More."""\n    return x\ndef bare(): pass'
    )
    (tmp_path / "src" / "b.js").write_text(
        "/**\n * Giraffe necks.\n * @param x any\n */\nexport function two(x) { return x; }"
    )
    settings = {"data.train": tmp_path / "src", "task.hard_negatives": 0, "train.batch_size": 2, "train.steps": 1}
    assert "1 undocumented function" in finetune(tmp_path / "run", {**quick, **SEARCH, **settings}).stderr
    pairs = dict(json.loads((tmp_path / "run" / "samples.json").read_text()))
    assert {text: code.split() for text, code in pairs.items()} == {
        "Zebra stripes.": ["def", "one(x):", "return", "x"],
        "Giraffe necks.": ["function", "two(x)", "{", "return", "x;", "}"],
    }


@pytest.mark.parametrize("straddles", [False, True])
def test_a_split_by_repository_keeps_classes_whole_or_is_refused(tmp_path, quick, straddles):
    rows = [{"code": f"f{n}()", "label": n // 4, "repo": f"r{n if straddles else n // 4}"} for n in range(80)]
    split = {
        "data.train": write_rows(tmp_path / "rows.jsonl", rows),
        "data.valid_fraction": 0.4,
        "data.split_by": "repository",
    }
    log = finetune(tmp_path / "run", {**quick, **CLONES, **split}, status=2 * straddles).stderr
    assert ("would be both trained on and held out" in log) == straddles


def write_trace(folder, issues, commits, links):
    folder.mkdir()
    tables = {
        "issue_file": [("issue_id", "issue_desc"), *((one, f"issue {n}") for n, one in enumerate(issues))],
        "commit_file": [("commit_id", "summary"), *((one, f"commit {n}") for n, one in enumerate(commits))],
        "link_file": [("issue_id", "commit_id"), *links],
    }
    for name, table in tables.items():
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows(table)
    return folder


def test_ids_stay_text_in_a_spreadsheet(tmp_path, trained):
    issues, commits = ["=1+1", "@SUM(1)", "-7", "a;=b"], ["+x", "-2+3", '=A("1,2")']
    folder = write_trace(tmp_path / "trace", issues, commits, [])
    text = cognate("predict", trained, folder, "--task=trace").stdout
    found = list(csv.reader(text.splitlines()))[1:]
    assert {row[0] for row in found} == {"'=1+1", "'@SUM(1)", "-7", "a;=b"} and '"a;=b"' in text
    assert {row[1] for row in found} == {f"'{commit}" for commit in commits}


def test_ids_and_labels_that_pandas_made_fractions_match(tmp_path, trained):
    def scores(name, issues, commits, links):
        return evaluate(trained, write_trace(tmp_path / name, issues, commits, links), "--task=trace")

    clean = scores("clean", [1, 2], [10, 20], [(1, 10), (2, 20)])
    assert scores("links", [1, 2], [10, 20], [(1.0, 10.0), (2.0, 20)]) == clean
    assert scores("tables", [1.0, 2.0], [10.0, 20.0], [(1, 10), (2, 20.0)]) == clean

    def of_labels(labels):
        rows = [{"code": f"f{n}()", "label": label} for n, label in enumerate(labels)]
        return evaluate(trained, write_rows(tmp_path / "rows.jsonl", rows), "--task=clones")

    assert of_labels([1.0, 1, 2**70, 2**70]) == of_labels("aabb")
