"""Several ranks give one rank's result. These are real processes, over Gloo or NCCL."""

import shutil

import pytest
import torch

from harness import (
    OBJECTIVES,
    SOURCE,
    checkpoints,
    cognate,
    final_tensors,
    metrics,
    pretrain,
    pretrain_on_ranks,
    read_rows,
    saved,
    simulated_capability,
)

# The rate is low because rounding can tip a ReLU, which Adam turns into a difference of about one update.
COMMON = {
    "run.threads": 1,
    "model.heads": 2,
    "model.dropout": 0,
    "optimizer.lr": 2e-4,
    "train.steps": 20,
    "train.micro_batch_tokens": 200,
}


def assert_alike(run, other):
    assert metrics(run, "step", "epoch", "tokens") == metrics(other, "step", "epoch", "tokens")
    for ours, theirs in [
        [torch.tensor(metrics(folder, "loss")) for folder in (run, other)],
        [saved(folder, "model") for folder in (run, other)],
        [saved(folder, "state", ("queue.vectors", "adam.mean")) for folder in (run, other)],
    ]:
        torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)


@pytest.mark.parametrize("objective", OBJECTIVES)
@pytest.mark.parametrize("recomputed", [False, True])
def test_any_number_of_ranks(tmp_path, device, objective, recomputed):
    settings = {**device, **COMMON, **OBJECTIVES[objective], "train.gradient_checkpointing": recomputed}
    steps = 8 if simulated_capability() else 20
    settings |= {"data.valid": SOURCE, "train.steps": steps}
    most = torch.cuda.device_count() if device["run.device"] == "cuda" and not simulated_capability() else 3
    if most < 2:
        pytest.skip("one GPU")
    for ranks in range(1, min(most, 3) + 1):
        run = tmp_path / str(ranks)
        done = pretrain_on_ranks(run, settings, ranks) if ranks > 1 else [pretrain(run, {**settings, "run.ranks": 1})]
        assert sum(one.stdout.count(f"{steps} steps") for one in done) == 1
        assert sum(one.stderr.count(f"step {steps}/{steps}") for one in done) == 1
        assert_alike(run, tmp_path / "1")
        last, alone = (read_rows(folder / "metrics.jsonl")[-1] for folder in (run, tmp_path / "1"))
        assert (last["valid_top1"], last["accuracy"]) == pytest.approx((alone["valid_top1"], alone["accuracy"]))
        assert (0 < last.get("communication_wait", 0) < 1) == (ranks > 1)


def test_one_rank_can_go_through_the_collectives(tmp_path, device):
    settings = {**device, **COMMON, **OBJECTIVES["hybrid"], "train.steps": 4}
    pretrain(tmp_path / "alone", settings)
    pretrain(tmp_path / "linked", {**settings, "run.collectives": "always"})
    assert_alike(tmp_path / "linked", tmp_path / "alone")
    assert all(wait > 0 for (wait,) in metrics(tmp_path / "linked", "communication_wait"))


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_a_rank_with_nothing_to_do_and_dropout_on(tmp_path, objective):
    settings = {**COMMON, **OBJECTIVES[objective], "model.kind": "lstm", "model.dropout": 0.1, "train.batch_size": 2}
    del settings["model.heads"]
    for ranks in (1, 3):
        pretrain(tmp_path / str(ranks), {**settings, "run.ranks": ranks})
    assert_alike(tmp_path / "3", tmp_path / "1")


def test_a_checkpoint_resumes_on_any_number(tmp_path, quick):
    whole = tmp_path / "whole"
    by_tokens = {"train.batch_size": None, "train.batch_tokens": 1000}
    pretrain(whole, {**quick, **COMMON, **by_tokens, "run.ranks": 2, "checkpoint.every": 11})
    for ranks in (1, 2, 3):
        run = shutil.copytree(whole, tmp_path / str(ranks))
        shutil.rmtree(checkpoints(run)[-1])
        cognate("resume", run, "--set", f"run.ranks={ranks}")
        assert_alike(run, whole)
    assert final_tensors(tmp_path / "2") == final_tensors(whole)
    assert "already finished" in cognate("resume", whole).stderr


@pytest.mark.parametrize("objective", OBJECTIVES)
def test_one_rank_out_of_memory(tmp_path, quick, objective):
    settings = {**quick, **COMMON, **OBJECTIVES[objective], "run.ranks": 2}
    pretrain(tmp_path / "whole", settings)
    assert pretrain(tmp_path / "run", settings, fault="out-of-memory 1 8").stderr.count("ran out of memory") == 1
    assert_alike(tmp_path / "run", tmp_path / "whole")


def test_an_overflow_on_one_rank_is_skipped_by_all(tmp_path, quick):
    settings = {**quick, **COMMON, "train.precision": "fp16", "train.loss_scale": 4, "train.micro_batch_tokens": 10_000}
    for rank in (0, 1):
        pretrain(tmp_path / str(rank), {**settings, "run.ranks": 2, "train.steps": 6}, fault=f"overflow {rank} 3")
    assert metrics(tmp_path / "1", "skipped_steps") == [(0,)] * 2 + [(1,)] * 4
    assert final_tensors(tmp_path / "1") == final_tensors(tmp_path / "0")
