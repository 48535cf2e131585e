"""configs/adapt.yaml on a small repository, and how batches for `search` are made."""

import itertools
import json
import random
import re

import pytest
import safetensors.torch

from harness import ROOT, checkpoints, cognate, final_tensors, metrics, probe, write_config, write_rows
from released import assert_same, embed, hugging_face_model
from tuning import DOCSTRINGS, SEARCH, finetune

VERBS = {"grow": "+", "shrink": "-", "scale": "*", "share": "/", "wrap": "%", "raise": "**"}
NOUNS = ["width", "price", "speed", "count", "depth", "score", "delay", "angle"]


def write_repository(folder, files):
    folder.mkdir()
    meanings = list(itertools.product(VERBS, NOUNS, NOUNS))
    random.Random(0).shuffle(meanings)
    for n in range(files):
        functions = [
            f'def f(x):\n    """{verb} the {one} by the {other}"""\n    return x.{one} {VERBS[verb]} x.{other}\n'
            for verb, one, other in meanings[8 * n : 8 * n + 8]
        ]
        (folder / f"m{n}.py").write_text("\n".join(functions))
    return folder


def adapt(tmp_path, trained, files=40, status=0, **changes):
    settings = {"run.dir": tmp_path / "run", "init": trained, "data.train": write_repository(tmp_path / "src", files)}
    settings |= {"train.batch_tokens": 1000, "validation.every": 10, "run.threads": 1, **changes}
    flags = [f"--set={key}={value}" for key, value in settings.items()]
    return cognate("finetune", ROOT / "configs" / "adapt.yaml", *flags, status=status)


def mrr_row(output):
    columns = re.search(r"^held out +(.+)$", output, re.MULTILINE)[1].split()
    return dict(zip(columns, map(float, re.search(r"^mrr +(.+)$", output, re.MULTILINE)[1].split()), strict=True))


def test_it_learns_and_ends_with_a_table(tmp_path, trained, device):
    done = adapt(
        tmp_path, trained, **{"optimizer.lr": 1e-2, "run.device": device["run.device"], "train.precision": "fp32"}
    )
    row = mrr_row(done.stdout)
    assert list(row) == ["before", "after", "tfidf", "bm25"] and row["after"] > row["before"] + 0.05
    assert f"tuning raised mrr by {row['after'] - row['before']:.2f}"[:-1] in done.stdout
    assert json.loads(cognate("inspect", tmp_path / "run" / "best", "--json").stdout)["step"] > 0
    held_out, trained_on = (int(re.search(text, done.stderr)[1]) for text in (r"scored on (\d+)", r"holds (\d+)"))
    assert held_out % 8 == 0 and held_out + trained_on == 320  # whole files
    assert metrics(tmp_path / "run", "step")[-1][0] < 100  # by train.max_epochs


def test_the_start_stays_best_if_tuning_does_not_help(tmp_path, trained):
    done = adapt(tmp_path, trained, **{"optimizer.lr": 0, "train.steps": 4, "checkpoint.every": 1})
    assert "tuning did not help" in done.stdout
    assert "tuning did not help" in cognate("resume", tmp_path / "run", "--set", "train.steps=6").stdout
    assert (tmp_path / "run" / "best").resolve().name == "step-00000000" and len(checkpoints(tmp_path / "run")) == 2
    best, start = (
        safetensors.torch.load_file(one / "model.safetensors")
        for one in (tmp_path / "run/best", checkpoints(trained)[-1])
    )
    assert best and all(tensor.equal(start[name]) for name, tensor in best.items())


def test_only_training_is_cut_short_and_only_docs_are_scored(tmp_path, trained):
    rows = [
        {"docstring": f"text {n}", "code": f"f({n});" * 9, "mined_from": ["docs", "names"][n % 2]} for n in range(200)
    ]
    settings = {"data.train": write_rows(tmp_path / "rows.jsonl", rows), "data.train_length": 20, "train.steps": 1}
    done = adapt(tmp_path, trained, **{**settings, "data.valid_fraction": 0.5})
    assert "truncated at 20 tokens" in done.stderr and 30 < int(re.search(r"scored on (\d+)", done.stderr)[1]) < 70
    assert json.loads((tmp_path / "run/best/config.json").read_text())["max_length"] == 96


def test_the_rotation_keeps_cosines_and_puts_the_agreement_first(tmp_path, device):
    hugging_face_model(tmp_path / "bert", "Bert")
    settings = {**device, **SEARCH, "data.tokenizer": None, "init": tmp_path / "bert", "data.max_length": 64}
    settings |= {"task.rotate": True, "objective.dimensions": [4], "optimizer.lr": 0, "train.precision": "fp32"}
    finetune(tmp_path / "run", settings)
    cognate("resume", tmp_path / "run", "--set", "train.steps=4")
    pairs = [json.loads(line) for line in cognate("mine", DOCSTRINGS, "--pairs", "docs").stdout.splitlines()]
    texts = [pair[key] for key in ("docstring", "code") for pair in pairs]
    cognate("export", tmp_path / "run", "--format", "huggingface", "-o", tmp_path / "out")
    after = embed(tmp_path / "out", tmp_path, "--normalize", texts=texts)
    cognate("export", tmp_path / "bert", "--format", "safetensors", "--max-length", 64, "-o", tmp_path / "start")
    before = embed(tmp_path / "start", tmp_path, "--normalize", texts=texts)
    assert_same(after @ after.T, before @ before.T)
    agreement = after[: len(pairs)].T @ after[len(pairs) :]
    agreement = agreement + agreement.T
    assert_same(agreement, agreement.diagonal().sort(descending=True).values.diag())


def test_too_few_pairs(tmp_path, trained):
    assert "too few pairs: data.train gives" in adapt(tmp_path, trained, files=3, status=2).stderr


def batches(tmp_path, settings, steps):
    """The tokens of each text and function."""
    config = write_config(tmp_path / "probe", {**SEARCH, "task.hard_negatives": 0, **settings})
    return [[tuple(map(tuple, one["views"])) for one in probe("batch", config, step + 1)] for step in range(steps)]


def test_sources_mix_by_weight_batch_by_batch_with_no_text_twice(tmp_path, quick):
    short = [{"query": f"a {n % 20}", "code": f"f({n})"} for n in range(30)]
    long = [{"docstring": f"b {n}", "code": f"g({n % 7});" + " x;" * 30} for n in range(9)]
    files = [write_rows(tmp_path / name, rows) for name, rows in {"a.jsonl": short, "b.jsonl": long}.items()]
    drawn = batches(tmp_path, {**quick, "data.train": files, "data.weights": [1, 3], "train.batch_size": 5}, 12)
    sources = [{len(code) > 30 for _, code in batch} for batch in drawn]
    assert sources.count({True}) == 9 and sources.count({False}) == 3
    assert all(len({view for example in batch for view in example}) == 10 for batch in drawn)


def test_a_run_by_files_resumes_exactly_and_ranks_agree(tmp_path, quick):
    settings = {**quick, **SEARCH, "data.train": write_repository(tmp_path / "src", 6), "data.pairs": ["docs"]}
    settings |= {"data.batch_by": "file", "optimizer.schedule": "constant", "train.steps": 12, "run.threads": 1}
    finetune(tmp_path / "whole", settings)
    finetune(tmp_path / "halves", {**settings, "train.steps": 5})
    cognate("resume", tmp_path / "halves", "--set", "train.steps=12")
    assert final_tensors(tmp_path / "whole") == final_tensors(tmp_path / "halves")
    finetune(tmp_path / "ranks", {**settings, "run.ranks": 2})
    losses = [[loss for (loss,) in metrics(tmp_path / name, "loss")] for name in ("whole", "ranks")]
    assert losses[1] == pytest.approx(losses[0], abs=1e-3)
