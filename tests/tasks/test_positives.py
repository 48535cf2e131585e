"""Spans and mined neighbours as positives."""

import random
import re
import shutil

import pytest
import safetensors.torch
import torch

from harness import (
    IN_BATCH,
    OBJECTIVES,
    checkpoints,
    cognate,
    final_tensors,
    metrics,
    pretrain,
    pretrain_on_ranks,
    run_measured,
    write_config,
    write_rows,
)

NEIGHBOURS = {"objective.positives": {"neighbours": 1}}
MIX = {"objective.positives": {"variants": 1, "spans": 1, "neighbours": 2}}


def families(path, count, size):
    """The programs of a family call the same functions. Row i is of family i % count."""
    draw = random.Random(0)
    calls = [[f"f{row % count}_{call}(x, {draw.randrange(9)});" for call in range(6)] for row in range(count * size)]
    return write_rows(path, [{"code": "\n".join(draw.sample(own, 5)), "language": "javascript"} for own in calls])


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return {"data.train": families(tmp_path_factory.mktemp("families") / "rows.jsonl", 20, 6), "model.heads": 2}


def groups(run):
    state = safetensors.torch.load_file(checkpoints(run)[-1] / "state.safetensors")
    return dict(zip(state["neighbours.ids"].tolist(), state["neighbours.identities"].tolist(), strict=True))


def test_it_finds_the_families(tmp_path, device, corpus):
    pretrain(tmp_path / "run", {**device, **corpus, **IN_BATCH, **NEIGHBOURS, "objective.mining.resolution": 1})
    found = groups(tmp_path / "run")
    assert len(set(found.values())) == 20
    assert all(found[row] == found[row % 20] for row in range(120))


def test_a_large_pool_is_refined_into_its_families(tmp_path, device):
    settings = {"data.train": families(tmp_path / "rows.jsonl", 70, 30), "objective.mining.resolution": 1}
    pretrain(tmp_path / "run", {**device, **IN_BATCH, **NEIGHBOURS, **settings, "train.steps": 1})
    found = groups(tmp_path / "run")
    assert len(set(found.values())) == 70
    assert all(found[row] == found[row % 70] for row in range(2100))


@pytest.mark.parametrize("objective", ["moco", "in_batch"])
def test_neighbours_are_never_negatives(tmp_path, quick, objective):
    """So a corpus that is one group has no loss."""
    rows = write_rows(tmp_path / "rows.jsonl", [{"code": "f(x);"}, {"code": "g(x, 1);"}, {"code": "h(x, 2);"}])
    settings = {**quick, **OBJECTIVES[objective], "data.train": rows, "objective.temperature": 1}
    pretrain(tmp_path / "apart", settings)
    pretrain(tmp_path / "run", {**settings, **NEIGHBOURS, "objective.mining.resolution": 0.01})
    assert len(set(groups(tmp_path / "run").values())) == 1
    assert max(metrics(tmp_path / "run", "loss"))[0] < 1e-6 < max(metrics(tmp_path / "apart", "loss"))[0]


@pytest.mark.parametrize(("objective", "pool"), [("in_batch", 1000), ("hybrid", 20)])
def test_resume_is_exact_with_any_workers(tmp_path, device, corpus, objective, pool):
    whole, run = tmp_path / "whole", tmp_path / "run"
    schedule = {"train.steps": 9, "checkpoint.every": 4, "objective.mining": {"every": 3, "pool": pool}}
    log = pretrain(whole, {**device, **corpus, **OBJECTIVES[objective], **MIX, **schedule}).stderr
    rounds = re.findall(r"mined .* among (\d+) examples, by (.*),", log)
    assert len(rounds) == (3 if pool > 120 else 6)  # a pool of 20 lasts for two steps of 7
    assert rounds[0] == (str(min(pool, 120)), "n-grams") and rounds[-1][1] == "n-grams and the encoder"
    counts = map(int, re.search(r"positives: (\d+) variants, (\d+) spans, (\d+) neighbours", log).groups())
    assert all(count > 5 for count in counts)

    shutil.copytree(whole, run, symlinks=True)
    for checkpoint in checkpoints(run)[1:]:
        shutil.rmtree(checkpoint)
    cognate("resume", run, "--set=data.workers=0")
    assert final_tensors(run) == final_tensors(whole)


@pytest.mark.parametrize("card", [None, "hopper"])
def test_two_ranks_mine_and_train_as_one(tmp_path, quick, simulate, corpus, card):
    settings = {**(simulate(card, gpus=2) if card else quick), **corpus, **IN_BATCH, **MIX, "objective.mining.every": 3}
    settings |= {"run.threads": 1, "model.dropout": 0, "optimizer.lr": 2e-4, "train.steps": 6}
    pretrain(tmp_path / "one", {**settings, "run.ranks": 1})
    pretrain_on_ranks(tmp_path / "two", settings, 2)
    assert groups(tmp_path / "two") == groups(tmp_path / "one")
    losses = (torch.tensor(metrics(tmp_path / run, "loss")) for run in ("one", "two"))
    torch.testing.assert_close(*losses, atol=1e-4, rtol=0)


def test_mining_keeps_the_smallest_budget(tmp_path, quick):
    settings = {**quick, **IN_BATCH, **NEIGHBOURS, "data.train": families(tmp_path / "rows.jsonl", 400, 20)}
    settings |= {"objective.mining.every": 2, "data.max_length": 8, "model.layers": 1, "model.heads": 1}
    refused = pretrain(tmp_path / "none", {**settings, "train.memory_budget": "50MB"}, status=2).stderr
    smallest = int(re.search(r"smallest budget that would do is (\d+)MB", refused)[1])
    config = write_config(tmp_path / "run", {**settings, "train.memory_budget": f"{smallest}MB"})
    done, peak = run_measured("pretrain", config)
    assert done.returncode == 0 and "and the encoder" in done.stderr
    assert 0.8 * smallest <= peak / 10**6 <= smallest


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"objective.positives.variants": 0}, "are all 0"),
        ({"objective.mining.every": 5}, "does not apply without neighbours"),
        ({**NEIGHBOURS, "objective.mining.pool": 4}, "but a step has 7 examples"),
        ({**NEIGHBOURS, **IN_BATCH, "objective.kind": "mlm"}, "does not apply when objective.kind is mlm"),
    ],
)
def test_refusals(tmp_path, quick, settings, message):
    assert message in pretrain(tmp_path / "run", {**quick, **settings}, status=2).stderr
