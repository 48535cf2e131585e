"""What the one training loop gives to each task."""

import shutil

import pytest
import torch

from harness import checkpoints, cognate, final_tensors, has_precision, metrics, read_rows, saved
from tuning import TASKS, evaluate, finetune

each_task = pytest.mark.parametrize("name", TASKS)


def validated(name):
    return {**TASKS[name], "data.valid": TASKS[name]["data.train"]}


def valid_scores(run):
    last = read_rows(run / "metrics.jsonl")[-1]
    return {key.removeprefix("valid_"): value for key, value in last.items() if key.startswith("valid_")}


@each_task
def test_the_split_changes_no_update(tmp_path, quick, name):
    """With dropout and augmentation on, and one rank running out of memory once."""
    settings = {
        **quick,
        **validated(name),
        "run.threads": 1,
        "optimizer.lr": 2e-4,
        "train.steps": 5,
        "task.augment": 0.5,
    }
    finetune(tmp_path / "whole", settings)
    split = {"run.ranks": 2, "train.micro_batch_tokens": 150, "train.gradient_checkpointing": True, "data.workers": 0}
    assert "ran out of memory" in finetune(tmp_path / "split", {**settings, **split}, fault="out-of-memory 1 3").stderr
    accuracy = "back_translation_accuracy" if name == "translate" else "accuracy"
    for figures in (
        lambda run: torch.tensor(metrics(run, "loss", accuracy, "gradient_norm", "tokens")),
        lambda run: saved(run, "state", "adam.mean"),
    ):
        torch.testing.assert_close(figures(tmp_path / "split"), figures(tmp_path / "whole"), atol=1e-4, rtol=1e-4)
    assert valid_scores(tmp_path / "split") == pytest.approx(valid_scores(tmp_path / "whole"), abs=0.02)


@each_task
def test_resume_is_exact_and_an_export_scores_the_same(tmp_path, name):
    whole, run = tmp_path / "whole", tmp_path / "run"
    finetune(whole, {**validated(name), "train.steps": 6, "checkpoint.every": 2, "data.vocab_size": 500})
    shutil.copytree(whole, run, symlinks=True)
    for checkpoint in checkpoints(run)[1:]:
        shutil.rmtree(checkpoint)
    cognate("resume", run)
    assert final_tensors(run) == final_tensors(whole)
    assert valid_scores(run) == valid_scores(whole)

    cognate("export", run / "best", "-o", tmp_path / "export")
    scores = evaluate(tmp_path / "export", TASKS[name]["data.train"])
    baselines = {
        f"{kind}_{key}": value
        for kind in ("tfidf", "bm25", "ngram", "copy", "commonest", "majority")
        for key, value in scores.pop(kind, {}).items()
    }
    assert baselines
    del scores["task"], scores["examples"]
    assert {**scores, **baselines} == pytest.approx(valid_scores(run))


@pytest.mark.parametrize("name", [name for name in TASKS if name != "translate"])  # test_translate.py has that
def test_it_learns_its_examples(tmp_path, device, name):
    steps = {"deobfuscate": 200, "one by one": 200, "lstm summaries": 200}.get(name, 80)
    schedule = {"optimizer.lr": 3e-3 if name == "cross" else 1e-2, "optimizer.clip_norm": 1, "train.steps": steps}
    shape = {"model.width": 32, "model.layers": 1, "model.dropout": 0, "train.batch_size": 6, "run.threads": 1}
    heads = {} if "lstm" in name else {"model.heads": 2}
    finetune(tmp_path / "run", {**device, **validated(name), **schedule, **shape, **heads, "log.every": 50})
    scores = valid_scores(tmp_path / "run")
    main = next(key for key in ("map_at_r", "mrr", "acc_at_1", "f1", "bleu") if key in scores)
    assert scores[main] > {"deobfuscate": 0.3, "one by one": 0.3, "lstm summaries": 80}.get(name, 0.85)


@each_task
def test_mixed_precision_follows_fp32(tmp_path, device, name):
    settings = {**device, **TASKS[name], "model.dropout": 0, "train.steps": 1}
    finetune(tmp_path / "full", settings)
    for precision, scale in {"fp16": {"train.loss_scale": 64}, "bf16": {}}.items():
        run, mixed = tmp_path / precision, {**settings, "train.precision": precision, **scale}
        if not has_precision(device, precision):
            assert "does not have" in finetune(run, mixed, status=2).stderr
            continue
        finetune(run, mixed)
        assert metrics(run, "loss", "gradient_norm")[0] == pytest.approx(
            metrics(tmp_path / "full", "loss", "gradient_norm")[0], rel=0.1
        )


@each_task
def test_a_frozen_or_slowed_encoder(tmp_path, trained, name):
    settings = {**TASKS[name], "model.kind": None, "init": trained, "train.steps": 1, "optimizer.warmup_steps": 0}
    if name in ("clones", "search"):
        settings["model.projection"] = 128
    for run, keys in {"frozen": {"task.freeze_encoder": True}, "slow": {"optimizer.encoder_lr": 1e-5}}.items():
        finetune(tmp_path / run, {**settings, **keys})
        # Adam's first update moves a weight by its rate.
        moved = (saved(tmp_path / run, "model", "e") - saved(trained, "model", "e")).abs().max()
        assert moved == pytest.approx(keys.get("optimizer.encoder_lr", 0), rel=0.05)
    finetune(tmp_path / "still", {**settings, "optimizer.lr": 0})
    head = {"types": "type_head", "trace": "link_head", "clones": "model", "search": "model"}.get(
        settings.get("task.kind"), "decoder"
    )
    for run in ("frozen", "slow"):
        assert (saved(tmp_path / run, head) - saved(tmp_path / "still", head)).abs().max() == pytest.approx(
            1e-3, rel=0.05
        )
