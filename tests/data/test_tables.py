"""Rows in Parquet, Arrow, CSV and zstd, under any column names, from a file or from the hub."""

import json
import random

import pytest

from harness import cognate, final_tensors, read_rows, run_measured, write_rows
from mock_hub import Hub
from tuning import DOCSTRINGS, SEARCH, evaluate, finetune

PAIRS = read_rows(DOCSTRINGS)
ROWS = [
    {
        "Ask": f'{pair["docstring"]} é "{n}", ☃',
        "answer": pair["code"],
        "wrong": [PAIRS[n - 1]["code"] + "\n// it's", PAIRS[n - 2]["code"] + "\t"],
        "teacher": [0.1 * n, -0.5, 1e-3],
        "number": n,
    }
    for n, pair in enumerate(PAIRS)
]
COLUMNS = {"data.columns": {"text": "Ask", "negatives": "wrong", "scores": "teacher"}, "distill.loss": "kl"}


def write(name, path):
    import datasets
    import pandas
    import polars
    import pyarrow

    def compress(_):
        with pyarrow.CompressedOutputStream(str(path), "zstd") as stream:
            stream.write("".join(json.dumps(row) + "\n" for row in ROWS).encode())

    narrow = polars.DataFrame(ROWS).cast({"teacher": polars.List(polars.Float32), "Ask": polars.Categorical})
    writers = {
        "pandas.parquet": pandas.DataFrame(ROWS).to_parquet,
        "pandas.feather": pandas.DataFrame(ROWS).to_feather,
        "pandas.csv": pandas.DataFrame(ROWS).to_csv,
        "polars.parquet": narrow.write_parquet,
        "polars.arrow": polars.DataFrame(ROWS).write_ipc,
        "datasets.parquet": datasets.Dataset.from_list(ROWS).to_parquet,
        "datasets.csv": datasets.Dataset.from_list(ROWS).to_csv,
        "datasets": datasets.Dataset.from_list(ROWS).save_to_disk,
        "rows.jsonl.zst": compress,
    }
    writers[name](str(path))
    return path


@pytest.fixture(scope="module")
def from_json_lines(tmp_path_factory, quick):
    folder = tmp_path_factory.mktemp("plain")
    finetune(folder / "run", {**quick, **SEARCH, **COLUMNS, "data.train": write_rows(folder / "rows.jsonl", ROWS)})
    return final_tensors(folder / "run")


def test_every_writers_files_give_the_run_of_json_lines(tmp_path, quick, from_json_lines):
    names = "pandas.parquet pandas.feather pandas.csv polars.parquet polars.arrow datasets.parquet datasets.csv"
    for name in [*names.split(), "datasets", "rows.jsonl.zst"]:
        (tmp_path / name).mkdir()
        file = write(name, tmp_path / name / name)
        finetune(tmp_path / f"run-{name}", {**quick, **SEARCH, **COLUMNS, "data.train": file.parent})
        assert final_tensors(tmp_path / f"run-{name}") == from_json_lines, name


@pytest.mark.parametrize(
    "rename",
    [
        lambda row: {
            "anchor": row["Ask"],
            "positive": row["answer"],
            "negatives": row["wrong"],
            "scores": row["teacher"],
        },
        lambda row: {
            "question": row["Ask"],
            "answer": row["answer"],
            **{f"negative_{n}": code for n, code in enumerate(row["wrong"], 1)},
            "scores": row["teacher"],
        },
        lambda row: {
            "query": row["Ask"],
            "pos": [row["answer"]],
            "neg": row["wrong"],
            "pos_scores": row["teacher"][:1],
            "neg_scores": row["teacher"][1:],
        },
    ],
)
def test_the_usual_names_need_no_config(tmp_path, quick, from_json_lines, rename):
    rows = write_rows(tmp_path / "rows.jsonl", [rename(row) for row in ROWS])
    finetune(tmp_path / "run", {**quick, **SEARCH, "distill.loss": "kl", "data.train": rows})
    assert final_tensors(tmp_path / "run") == from_json_lines


def test_a_saved_data_set_gives_one_split(tmp_path):
    import datasets

    splits = {"train": PAIRS[:5], "test": PAIRS[5:8]}
    datasets.DatasetDict({name: datasets.Dataset.from_list(rows) for name, rows in splits.items()}).save_to_disk(
        tmp_path
    )
    datasets.load_from_disk(tmp_path).map(lambda row: {"docstring": "cached " + row["docstring"]})
    for flags, count in (([], 5), (["--split", "test"], 3)):
        done = cognate("mine", tmp_path, *flags)
        assert len(done.stdout.splitlines()) == count and "duplicate" not in done.stderr


def test_rows_that_are_more_or_less_than_a_pair(tmp_path):
    rows = [
        {"query": "a", "pos": ["f()", "g()"], "neg": ["", "h()"], "pos_scores": [5, 4], "neg_scores": [3, 2]},
        {"query": "b", "positive": "i()", "negative_0": "j()", "negative_1": "k()", "neg_scores": [1, 0]},
        {"query": "c", "answer": "l()", "label": 0},
    ]
    lines = cognate("mine", write_rows(tmp_path / "rows.jsonl", rows)).stdout.splitlines()
    assert [(row["code"], row["negatives"], row.get("scores"), row["path"]) for row in map(json.loads, lines)] == [
        ("f()", ["h()"], [5, 2], ""),
        ("g()", ["h()"], [4, 2], ""),
        ("i()", ["j()", "k()"], None, ""),
    ]


def test_a_pair_is_scored_once_however_many_triplets_repeat_it(tmp_path, trained):
    triplets = [{**pair, "negative": code, "scores": {"bleu": 1}} for pair in PAIRS for code in ("f()", "g()")]
    scores = [
        evaluate(trained, rows, "--task", "search") for rows in (DOCSTRINGS, write_rows(tmp_path / "a.jsonl", triplets))
    ]
    assert scores[0]["mrr"] == scores[1]["mrr"]


def test_evaluate_takes_named_columns(tmp_path, trained):
    rows = write_rows(tmp_path / "a.jsonl", [{"q": row["docstring"], "f": row["code"], "code": "x"} for row in PAIRS])
    named = evaluate(trained, rows, "--task", "search", "--column", "text=q", "--column", "code=f")
    assert named == evaluate(trained, DOCSTRINGS, "--task", "search")
    for column, message in {"text=qq": "column `qq`; name one of q, f, code", "label=q": "with the role text"}.items():
        assert (
            message
            in cognate("evaluate", trained, "--task=search", "--data", rows, "--column", column, status=2).stderr
        )


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"text": "ask"}, "no row has a value in the column `ask`; name one of Ask, answer"),
        ({"text": "Ask", "negatives": "wrongs"}, "no row has a value in the column `wrongs`"),
        ({"text": "Ask", "negatives": "number"}, "rows.jsonl:1: `number` must be a text or a list of texts"),
        (
            {"text": "Ask", "negatives": "wrong", "scores": "number"},
            "rows.jsonl:1: the row has 1 score and 2 negatives",
        ),
        ({"label": "number"}, "data.columns.label does not apply to the task search"),
    ],
)
def test_wrong_columns_are_named(tmp_path, quick, columns, message):
    settings = {**quick, **SEARCH, "data.train": write_rows(tmp_path / "rows.jsonl", ROWS), "data.columns": columns}
    assert message in finetune(tmp_path / "run", settings, status=2).stderr


@pytest.mark.parametrize("name", ["pandas.parquet", "polars.arrow", "rows.jsonl.zst"])
def test_a_cut_file_or_a_pipe_is_refused(tmp_path, name):
    whole = write(name, tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(whole[: len(whole) // 2])
    assert "truncated or damaged" in cognate("mine", tmp_path / name, "--column", "text=Ask", status=2).stderr
    assert "save it to a file" in cognate("mine", "/dev/stdin", input="PAR1", status=2).stderr


def test_memory_does_not_grow_with_a_row_group(tmp_path):
    import pyarrow
    import pyarrow.parquet

    draw, peaks = random.Random(0), []
    for count in (3_000, 30_000):
        table = pyarrow.table({"code": [draw.randbytes(1000).hex() for _ in range(count)]})
        table = table.append_column("docstring", pyarrow.array(["the same text"] * count))
        pyarrow.parquet.write_table(table, tmp_path / "a.parquet")
        done, peak = run_measured("mine", tmp_path / "a.parquet")
        assert f"{count - 1} duplicates" in done.stderr
        peaks.append(peak)
    assert peaks[1] < peaks[0] + 10e6  # the file grows by 54 MB


def test_data_sets_of_the_hub(tmp_path):
    def lines(rows):
        return write_rows(tmp_path / "rows.jsonl", rows).read_bytes()

    files = {
        "README.md": b"",
        "pair/test.jsonl": lines(PAIRS[:2]),
        "pair/train-00000-of-00002.jsonl": lines(PAIRS[2:5]),
    }
    files |= {"pair/train-00001-of-00002.jsonl": lines(PAIRS[5:9]), "other/train.jsonl": lines(PAIRS[9:])}
    with Hub(files, tmp_path / "home") as hub:

        def mined(*arguments, **variables):
            done = hub.run("mine", *arguments, "--pairs", "docs", **variables)
            return [json.loads(line)["docstring"] for line in done.stdout.splitlines()]

        texts = [row["docstring"] for row in PAIRS]
        assert mined("hf:owner/rows/pair") == texts[2:9]
        assert not any(path.endswith("test.jsonl") for _, path, *_ in hub.requests)
        assert mined("hf:owner/rows/pair", HF_HUB_OFFLINE="1") == texts[2:9] and not hub.requests
        assert mined("hf:datasets/owner/rows", "--split", "test") == texts[:2]
        assert mined("hf://datasets/owner/rows@main/*/train*") == texts[9:] + texts[2:9]
        assert mined("hf:owner/rows/other/train.jsonl") == texts[9:]
        assert not any("/api/" in path for _, path, *_ in hub.requests)
        assert (tmp_path / "home/.cache/huggingface/hub/datasets--owner--rows/refs/main").exists()
        faults = {"": "choose one, as in hf:owner/rows/pair", "/no.jsonl": "has no file no.jsonl", "s": "HF_TOKEN"}
        for ending, message in faults.items():
            assert message in hub.run("mine", "hf:owner/rows" + ending, status=2).stderr
