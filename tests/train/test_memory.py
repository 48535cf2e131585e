import json
import re
import shutil

import pytest
import torch

from harness import (
    OBJECTIVES,
    ROOT,
    checkpoints,
    cognate,
    final_tensors,
    metrics,
    pretrain,
    run_measured,
    saved,
    write_config,
    write_rows,
)
from tuning import TASKS

# With these, Adam's running mean is the last step's gradient, at the starting weights.
GRADIENT = {"optimizer.lr": 0, "optimizer.beta1": 0}
LARGER = {"model.width": 128, "model.layers": 4, "data.max_length": 400, "train.batch_size": 24, "train.steps": 2}


def relative_difference(run, other):
    ours, theirs = (saved(folder, "state", "adam.mean.") for folder in (run, other))
    return (ours - theirs).norm() / theirs.norm()


def plan(config, *settings):
    return json.loads(cognate("plan", config, "--json", *(f"--set={one}" for one in settings), cwd=ROOT).stdout)


def peak_of_training(config, verb="pretrain"):
    done, peak = run_measured(verb, config)
    assert done.returncode == 0, done.stderr
    return peak


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("kind", ["transformer", "lstm"])
def test_every_split_gives_the_same_gradients(tmp_path, device, objective, kind):
    settings = {**device, **GRADIENT, **OBJECTIVES[objective], "model.kind": kind, "model.dropout": 0}
    for tokens, recomputed in [(100_000, False), (1, False), (300, True)]:
        split = {"train.micro_batch_tokens": tokens, "train.gradient_checkpointing": recomputed}
        pretrain(tmp_path / str(tokens), settings | split)
        assert relative_difference(tmp_path / str(tokens), tmp_path / "100000") < 1e-5


def test_the_smallest_budget_is_named_and_kept(tmp_path, quick):
    refused = pretrain(tmp_path / "none", {**quick, **LARGER, "train.memory_budget": "50MB"}, status=2).stderr
    assert not (tmp_path / "none" / "metrics.jsonl").exists()
    smallest = int(re.search(r"smallest budget that would do is (\d+)MB", refused)[1])
    plans = []
    for megabytes in (smallest, smallest + 200):
        config = write_config(tmp_path / str(megabytes), {**quick, **LARGER, "train.memory_budget": f"{megabytes}MB"})
        plans.append(plan(config))
        peak = peak_of_training(config)
        assert peak <= megabytes * 10**6
        assert plans[-1]["peak_bytes"] == pytest.approx(peak, rel=0.15)
    assert [one["checkpointed_layers"] for one in plans] == [3, 0]
    assert plans[0]["micro_batch_tokens"] < 500 < plans[1]["micro_batch_tokens"]


@pytest.mark.parametrize("name", TASKS)
def test_each_task_keeps_its_smallest_budget(tmp_path, quick, name):
    """With validation, and so with beam search."""
    verb = "pretrain" if "objective.kind" in TASKS[name] else "finetune"
    settings = {**quick, **LARGER, **TASKS[name], "data.valid": TASKS[name]["data.train"], "train.steps": 1}
    refused = cognate(verb, write_config(tmp_path / "none", {**settings, "train.memory_budget": "50MB"}), status=2)
    smallest = int(re.search(r"smallest budget that would do is (\d+)MB", refused.stderr)[1])
    config = write_config(tmp_path / "run", {**settings, "train.memory_budget": f"{smallest}MB"})
    assert 0.8 * smallest <= peak_of_training(config, verb) / 10**6 <= smallest


def test_large_examples_and_many_workers_stay_within_the_budget(tmp_path, quick):
    body = "".join(f"  var a{n} = f(b, {n}) + c.d[{n}];\n" for n in range(3500))
    corpus = write_rows(tmp_path / "large.jsonl", [{"code": f"function f{n}(b) {{\n{body}}}"} for n in range(2)])
    config = write_config(tmp_path / "run", {**quick, "data.train": corpus, "data.workers": 8, "train.steps": 1})
    assert peak_of_training(config) <= plan(config)["peak_bytes"]


def test_kernels_compiled_for_each_shape_do_not_pile_up(tmp_path, quick):
    """Only a CPU with bf16 instructions compiles them."""
    config = write_config(tmp_path / "run", {**quick, "model.width": 64, "train.precision": "bf16", "train.steps": 40})
    assert peak_of_training(config) <= plan(config)["peak_bytes"]


def test_a_plan_for_a_card_that_is_not_present(tmp_path, quick):
    settings = [f"run.dir={tmp_path / 'run'}", f"data.tokenizer={quick['data.tokenizer']}", "train.batch_size=4"]
    facts = plan("configs/gpu_11gb.yaml", *settings)
    assert facts["weights_bytes"] == facts["optimizer_bytes"] == 8 * facts["parameters"]
    assert facts["queue_bytes"] == pytest.approx(107520 * 128 * 4, rel=0.02)
    assert facts["peak_bytes"] <= facts["budget_bytes"] == 11 * 10**9
    assert facts["steps_per_epoch"] == 2
    assert not (tmp_path / "run").exists()
    shown = cognate("plan", "configs/gpu_11gb.yaml", cwd=ROOT).stdout
    assert re.search(r"queue +56 MB\nactivations +\S+ [GM]B\n", shown)


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_running_out_of_memory_is_survived(tmp_path, device, objective):
    settings = {**device, **OBJECTIVES[objective], "model.dropout": 0, "train.micro_batch_tokens": 400}
    settings |= {"train.steps": 6, "checkpoint.every": 4}
    whole, run = tmp_path / "whole", tmp_path / "run"
    pretrain(whole, settings)
    log = pretrain(run, settings, fault="out-of-memory 0 6 7").stderr
    assert re.findall(r"ran out of memory.* micro-batches of (\d+)", log) == ["177"]
    for file, prefix in [("state", "adam.mean."), ("state", "queue.vectors"), ("key_encoder", "project")]:
        if objective == "moco" or prefix.startswith("adam"):
            torch.testing.assert_close(saved(run, file, prefix), saved(whole, file, prefix), atol=1e-5, rtol=1e-3)
    assert metrics(run, "step", "tokens") == metrics(whole, "step", "tokens")

    finished = final_tensors(run)
    shutil.rmtree(checkpoints(run)[-1])
    assert "micro-batches of 177" in cognate("resume", run).stderr
    assert device["run.device"] == "cuda" or final_tensors(run) == finished


def test_running_out_of_memory_for_good_says_what_to_change(tmp_path, quick):
    always = "out-of-memory 0 " + " ".join(map(str, range(1, 30)))
    assert (
        "even in micro-batches of 96 tokens, with 1" in pretrain(tmp_path / "run", quick, fault=always, status=1).stderr
    )
