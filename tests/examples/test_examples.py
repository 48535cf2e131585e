"""An encoder and a task that are one folder each get all that the built-in ones have."""

import json
import re
import shutil
import subprocess

import numpy as np
import onnxruntime
import pytest
import torch

import harness
from harness import BIN, FUNCTIONS, checkpoints, cognate, final_tensors, metrics, pretrain, read_rows, token_ids
from stock_pytorch import StockEncoder
from tuning import evaluate, finetune, predict, task

PRE_NORM = {"model.kind": "pre_norm", "model.heads": 2, "model.residual_scale": 0.5}


@pytest.fixture(autouse=True)
def with_examples(monkeypatch):
    monkeypatch.setattr(harness, "program", lambda: BIN / "cognate-examples")


@pytest.fixture
def classify(tmp_path, quick):
    """Settings for the example task with the example encoder."""
    rows = [{"code": row["code"], "category": "loop" if "for (" in row["code"] else 0} for row in read_rows(FUNCTIONS)]
    data = tmp_path / "categories.jsonl"
    harness.write_rows(data, rows)
    return {**quick, **PRE_NORM, **task("classify", data), "data.valid": data, "task.head_width": 8}


def test_they_learn_on_every_device(tmp_path, classify, device):
    schedule = {"optimizer.lr": 1e-2, "train.steps": 80, "model.dropout": 0, "model.layers": 1, "run.threads": 1}
    finetune(tmp_path / "run", {**classify, **device, **schedule})
    last = read_rows(tmp_path / "run" / "metrics.jsonl")[-1]
    assert last["valid_accuracy"] > 0.95 > 0.85 > last["valid_majority_accuracy"]


def test_two_ranks_and_recomputation_change_no_loss(tmp_path, classify, device):
    """A GPU's attention draws other dropout masks for another split."""
    settings = {**classify, **device, "run.threads": 1, "model.dropout": 0.1 * (device["run.device"] == "cpu")}
    split = {"run.ranks": 2, "train.micro_batch_tokens": 150, "train.gradient_checkpointing": True}
    finetune(tmp_path / "whole", settings)
    finetune(tmp_path / "split", {**settings, **split})
    figures = [torch.tensor(metrics(tmp_path / run, "loss", "gradient_norm")) for run in ("whole", "split")]
    torch.testing.assert_close(*figures, atol=1e-4, rtol=1e-4)


def test_they_keep_a_budget(tmp_path, classify):
    """One pass over this batch would take over a gigabyte."""
    large = {"model.width": 128, "model.layers": 8, "train.batch_size": 256, "train.steps": 1, "data.valid": None}
    config = harness.write_config(tmp_path / "run", {**classify, **large, "train.memory_budget": "50MB"})
    smallest = int(re.search(r"would do is (\d+)MB", cognate("finetune", config, status=2).stderr)[1])
    budget = smallest + 20
    done, peak = harness.run_measured("finetune", config, "--set", f"train.memory_budget={budget}MB")
    assert done.returncode == 0 and "ran out of memory" not in done.stderr, done.stderr
    assert 0.75 * budget < peak / 1e6 <= budget


def test_they_resume_exactly_and_export(tmp_path, classify):
    whole, run, data = tmp_path / "whole", tmp_path / "run", classify["data.train"]
    finetune(whole, {**classify, "train.steps": 6, "checkpoint.every": 2})
    shutil.copytree(whole, run, symlinks=True)
    for checkpoint in checkpoints(run)[1:]:
        shutil.rmtree(checkpoint)
    cognate("resume", run)
    assert final_tensors(run) == final_tensors(whole) and "classifier.safetensors" in final_tensors(run)

    export = tmp_path / "export"
    cognate("export", run, "-o", export)
    accuracy = read_rows(run / "metrics.jsonl")[-1]["valid_accuracy"]
    assert evaluate(export, data)["accuracy"] == pytest.approx(accuracy)
    guesses = [row["category"] for row in predict(export, FUNCTIONS)]
    assert np.mean([str(row["category"]) for row in read_rows(data)] == np.array(guesses)) == pytest.approx(accuracy)
    assert "new: nothing" in finetune(tmp_path / "again", {**classify, "init": export}).stderr


def test_a_program_without_the_task_keeps_the_encoder(tmp_path, classify):
    finetune(tmp_path / "run", {**classify, "model.kind": "transformer", "model.residual_scale": None})
    stock = subprocess.run([BIN / "cognate", "export", tmp_path / "run", "-o", tmp_path / "out"], capture_output=True)
    assert stock.returncode == 0 and b"the head for classify is left out" in stock.stderr


def test_the_encoder_is_pytorchs_in_every_export(tmp_path, quick):
    run, export = tmp_path / "run", tmp_path / "export"
    pretrain(run, {**quick, **PRE_NORM})
    cognate("export", run, "-o", export)
    stock = StockEncoder.from_export(export).eval()
    ids = token_ids(export, [row["code"] for row in read_rows(FUNCTIONS)])
    with torch.no_grad():
        for layer in stock.encoder.layers:
            layer.norm_first = True
            for parameter in (*layer.self_attn.out_proj.parameters(), *layer.linear2.parameters()):
                parameter *= PRE_NORM["model.residual_scale"]
        expected = stock(ids, "mean").numpy()

    cognate("export", run, "--format", "pytorch", "-o", tmp_path / "model.pth")
    cognate("export", run, "--format", "onnx", "-o", tmp_path / "model.onnx")
    for model in (export, tmp_path / "model.pth", tmp_path / "model.onnx"):
        cognate("embed", model, FUNCTIONS, "-o", tmp_path / "vectors.npy")
        np.testing.assert_allclose(np.load(tmp_path / "vectors.npy"), expected, atol=1e-5)
    padded = torch.nn.utils.rnn.pad_sequence(ids, batch_first=True, padding_value=-1).numpy()
    inputs = {"input_ids": padded.clip(0), "attention_mask": (padded >= 0).astype(np.int64)}
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    np.testing.assert_allclose(session.run(["embedding"], inputs)[0], expected, atol=1e-5)
    refused = cognate("export", run, "--format", "huggingface", "-o", tmp_path / "folder", status=2)
    assert "transformers has no form of a pre_norm encoder" in refused.stderr


def test_an_index_knows_the_encoders_own_option(tmp_path, quick):
    pretrain(tmp_path / "run", {**quick, **PRE_NORM})
    export, indexes = tmp_path / "export", tmp_path / "indexes"
    cognate("export", tmp_path / "run", "-o", export)
    config = json.loads((export / "config.json").read_text())
    names = []
    for scale in (0.5, 0.5, 0.25):
        config["model"]["residual_scale"] = scale
        (export / "config.json").write_text(json.dumps(config))
        cognate("clones", export, harness.SOURCE, "--index", indexes)
        names.append(sorted(indexes.iterdir()))
    assert names[0] == names[1] != names[2]


def test_their_keys_and_columns_are_checked(tmp_path, classify):
    for change, message in (
        ({"model.kind": "transformer"}, "model.residual_scale does not apply when model.kind is transformer"),
        ({"task.kind": "clones"}, "task.head_width does not apply when task.kind is clones"),
        ({"model.heads": 3}, "model.heads is 3, which does not divide"),
        ({"data.train": FUNCTIONS}, "functions.jsonl:1: the row has no `category`"),
    ):
        assert message in finetune(tmp_path / "run", {**classify, **change}, status=2).stderr
