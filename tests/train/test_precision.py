import shutil

import pytest
import torch

from harness import IN_BATCH, checkpoints, cognate, final_tensors, has_precision, metrics, pretrain, saved

# One backward pass a step, and a scale so low that only the planted overflows happen.
FP16 = {"train.precision": "fp16", "train.loss_scale": 4, "train.micro_batch_tokens": 10_000}


def overflow_at(steps):
    return "overflow 0 " + " ".join(map(str, steps))


def test_the_scaler_follows_pytorch(tmp_path, device):
    planted, run = [2, 6, 7, 8, 13, 17], tmp_path / "run"
    settings = {**device, **FP16, "train.loss_scale_window": 3, "train.steps": 24}
    log = pretrain(run, settings, fault=overflow_at(planted)).stderr

    weight = torch.nn.Parameter(torch.zeros(1))
    scaler, adam = torch.amp.GradScaler("cpu", init_scale=4, growth_interval=3), torch.optim.Adam([weight])
    expected = []
    for step in range(1, 25):
        expected.append((scaler.get_scale(),))
        adam.zero_grad()
        scaler.scale(weight.sum() * (torch.inf if step in planted else 1)).backward()
        scaler.step(adam)
        scaler.update()
    assert metrics(run, "loss_scale") == expected
    assert saved(run, "state", "adam.updates") == adam.state[weight]["step"] == 18
    assert saved(run, "state", "queue.pushed") == 18 * 7
    assert log.count("overflowed") == 2
    assert "6 of 24 steps overflowed" in log


def test_a_forward_overflow_keeps_its_keys_out_and_ends_in_a_clear_stop(tmp_path, quick):
    run = tmp_path / "run"
    pretrain(run, {**quick, **FP16, "checkpoint.every": 1, "checkpoint.keep": 1})
    good = checkpoints(run)[-1]
    wild = ["resume", run, "--set=optimizer.lr=1e3", "--set=objective.momentum=0"]
    cognate(*wild, "--set=train.steps=5")
    assert metrics(run, "skipped_steps")[-1] == (1,)
    assert saved(run, "state", "queue.pushed") == 4 * 7
    assert saved(run, "state", "queue.vectors").isfinite().all()
    assert good in checkpoints(run)

    kept = {path: final_tensors(run) for path in checkpoints(run)}
    assert "in each of the last 3 steps" in cognate(*wild, "--set=train.steps=8", status=1).stderr
    log = cognate(*wild, "--set=train.steps=100", status=1).stderr
    assert "the loss scale has collapsed" in log
    assert "the forward pass overflows" in log
    assert {path: final_tensors(run) for path in checkpoints(run)} == kept


def test_half_precision_learns_as_fp32_does(tmp_path, device):
    settings = {**device, **IN_BATCH, "optimizer.lr": 4e-3, "train.steps": 120}
    settings |= {"model.width": 32, "model.layers": 1, "model.heads": 2, "model.feed_forward": 32}
    settings |= {"data.subword_alpha": 0, "data.max_length": 48, "model.pooling": "max", "model.dropout": 0}
    losses = {}
    for precision in ("fp32", "fp16", "bf16"):
        if not has_precision(device, precision):
            continue
        scale = {"train.loss_scale": 256} if precision == "fp16" else {}
        pretrain(tmp_path / precision, {**settings, **scale, "train.precision": precision})
        losses[precision] = torch.tensor(metrics(tmp_path / precision, "loss"))
        assert saved(tmp_path / precision, "model").dtype == torch.float32
    exact = losses.pop("fp32")
    assert exact[-15:].mean() < 0.6 * exact[:15].mean()
    for mixed in losses.values():
        assert not torch.equal(mixed, exact)
        assert mixed[-15:].mean() == pytest.approx(exact[-15:].mean(), abs=0.1)


@pytest.mark.parametrize("precision", ["fp16", "bf16"])
def test_resume_is_exact(tmp_path, quick, precision):
    run = tmp_path / "run"
    scaler = {"train.loss_scale": 2**20, "train.loss_scale_window": 3} if precision == "fp16" else {}
    settings = {"train.precision": precision, "train.gradient_checkpointing": True, "train.steps": 30}
    pretrain(run, {**quick, **scaler, **settings, "checkpoint.every": 14})
    whole, losses = final_tensors(run), metrics(run, "loss")
    assert precision == "bf16" or metrics(run, "skipped_steps")[-1] > metrics(run, "skipped_steps")[16] > (0,)
    for later in checkpoints(run)[1:]:
        shutil.rmtree(later)
    cognate("resume", run)
    assert (final_tensors(run), metrics(run, "loss")) == (whole, losses)
