"""Twenty MoCo steps, against a twin made of PyTorch's layers, optimizers and schedules."""

import pytest
import safetensors.torch
import torch
from torch.optim import lr_scheduler

from harness import VARIANTS, checkpoints, cognate, metrics, pretrain, read_rows, token_ids, write_rows
from stock_pytorch import StockEncoder, StockMoco

STEPS, BATCH, WARMUP = 20, 3, 4


def stock_schedule(name, optimizer):
    falling = {
        "linear": lambda: lr_scheduler.LinearLR(optimizer, 1, 0, STEPS - WARMUP),
        "cosine": lambda: lr_scheduler.CosineAnnealingLR(optimizer, STEPS - WARMUP),
        "inverse_sqrt": lambda: lr_scheduler.LambdaLR(optimizer, lambda done: (WARMUP / (WARMUP + done + 1)) ** 0.5),
    }[name]
    rising = lr_scheduler.LinearLR(optimizer, 1 / WARMUP, 1, WARMUP - 1)
    return lr_scheduler.SequentialLR(optimizer, [rising, falling()], [WARMUP])


# Eight examples and ten slots: the queue wraps inside a batch, and holds older keys of the queries' own examples.
@pytest.mark.parametrize(
    ("kind", "optimizer", "schedule", "clip_norm"),
    [
        ("transformer", "adam", "linear", 0),
        ("transformer", "adamw", "cosine", 0.5),
        ("lstm", "adam", "inverse_sqrt", 1),
    ],
)
def test_twin(tmp_path, device, kind, optimizer, schedule, clip_norm):
    pairs = [row[:2] for row in read_rows(VARIANTS)]
    pretrain(tmp_path / "first", {**device, "model.kind": kind, "model.dropout": 0})
    start, run = tmp_path / "start", tmp_path / "run"
    cognate("export", tmp_path / "first", "-o", start)
    settings = {
        **device,
        "init": start,
        "data.train": write_rows(tmp_path / "pairs.jsonl", pairs),
        "data.shuffle": False,
        "data.subword_alpha": 0,
        "optimizer": {"kind": optimizer, "schedule": schedule, "clip_norm": clip_norm, "weight_decay": 0.01},
        "optimizer.warmup_steps": WARMUP,
        "train.steps": STEPS,
        "train.batch_size": BATCH,
        "train.micro_batch_tokens": 100,
    }
    pretrain(run, settings)

    encoder = StockEncoder.from_export(start)
    moco = StockMoco(encoder, slots=10, momentum=0.9, temperature=0.07, group_tokens=10_000)
    make = torch.optim.AdamW if optimizer == "adamw" else torch.optim.Adam
    adam = make(encoder.parameters(), lr=1e-3, betas=(0.9, 0.98), eps=1e-6, weight_decay=0.01)
    rates = stock_schedule(schedule, adam)
    ids = [token_ids(start, pair) for pair in pairs]
    logged = metrics(run, "step", "loss", "lr", "tokens")
    assert [line[0] for line in logged] == list(range(1, STEPS + 1))
    tokens = 0
    for line, examples in zip(logged, (torch.arange(STEPS * BATCH) % len(pairs)).split(BATCH), strict=True):
        queries, keys = zip(*(ids[example] for example in examples), strict=True)
        tokens += sum(map(len, queries + keys))
        adam.zero_grad()
        loss = moco.backward(queries, keys, examples)
        assert line[1:] == (pytest.approx(loss, abs=1e-4), pytest.approx(rates.get_last_lr()[0]), tokens)
        if clip_norm:
            torch.nn.utils.clip_grad_norm_(encoder.parameters(), clip_norm)
        adam.step()
        rates.step()
    assert max(line[1] for line in logged) > 1
    state = safetensors.torch.load_file(checkpoints(run)[-1] / "state.safetensors")
    torch.testing.assert_close(state["queue.vectors"], moco.queue, atol=1e-4, rtol=0)


@pytest.mark.parametrize("kind", ["transformer", "lstm"])
def test_micro_batches_change_nothing_even_with_dropout(tmp_path, kind):
    results = []
    for tokens in (1, 250, 100_000):
        run = tmp_path / str(tokens)
        pretrain(run, {"model.kind": kind, "train.micro_batch_tokens": tokens, "train.steps": 5})
        results.append(torch.tensor(metrics(run, "loss", "gradient_norm")))
    assert results[0][1:].min() > 0
    for other in results[1:]:
        torch.testing.assert_close(other, results[0], atol=1e-4, rtol=1e-4)


def test_dropout_and_subword_sampling_take_effect(tmp_path, trained):
    for key in ("model.dropout", "data.subword_alpha", "augment.rename_variables"):
        run = tmp_path / key.replace(".", "_")
        pretrain(run, {key: 0})
        assert metrics(run, "loss")[-1] != metrics(trained, "loss")[-1]
