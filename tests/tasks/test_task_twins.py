"""Each task's loss, gradient and predictions, against stock PyTorch."""

import csv
import json

import pytest
import sentencepiece
import torch
from torch import nn
from torch.nn import functional

from harness import checkpoints, metrics, probe, read_rows, token_ids, write_config, write_rows
from stock_heads import Writer, load
from stock_pytorch import StockEncoder
from tuning import (
    CLONES,
    COPYING,
    DOCSTRINGS,
    LSTM,
    NAMES,
    SEARCH,
    SUMMARIES,
    TASKS,
    TRACE,
    TYPES,
    TYPING,
    evaluate,
    finetune,
    predict,
)


@pytest.fixture
def step(tmp_path, device):
    """Trains a little, then makes one step from there. Gives that model, the step's views, and a check of a loss."""

    def make(settings, steps=3):
        common = {**device, "train.micro_batch_tokens": 130, **settings, "model.dropout": 0, "data.shuffle": False}
        finetune(tmp_path / "start", {**common, "train.steps": steps, "optimizer.lr": 1e-2})
        start, run = checkpoints(tmp_path / "start")[-1], tmp_path / "run"
        again = {**common, "init": start, "train.steps": 1}
        examples = probe("batch", write_config(run, again), 1)
        finetune(run, again)

        def check(loss, *modules):
            loss.backward()
            norm = nn.utils.get_total_norm([tensor.grad for tensor in nn.ModuleList(modules).parameters()])
            assert metrics(run, "loss", "gradient_norm") == [
                (pytest.approx(loss.item(), abs=1e-4), pytest.approx(norm.item(), rel=1e-3))
            ]

        return start, [[torch.tensor(view) for view in example["views"]] for example in examples], check

    return make


def test_clones(tmp_path, step):
    rows = [{"code": row["code"], "label": n % 3} for n, row in enumerate(read_rows(DOCSTRINGS))]
    start, views, check = step({**CLONES, "data.train": write_rows(tmp_path / "rows.jsonl", rows)})
    encoder = StockEncoder.from_export(start)
    vectors = functional.normalize(encoder([view for pair in views for view in pair], "mean"))
    logits, labels = vectors @ vectors.T / 0.05, torch.arange(14) // 2 % 3
    losses = []
    for query, row in enumerate(logits):
        mates = [mate for mate in range(14) if mate != query and labels[mate] == labels[query]]
        choices = torch.stack([torch.cat([row[mate, None], row[labels != labels[query]]]) for mate in mates])
        losses.append(-choices.log_softmax(1)[:, 0].mean())
    check(torch.stack(losses).mean(), encoder)


def test_search(step):
    start, views, check = step({**SEARCH, "data.batch_by": "nothing"})
    encoder = StockEncoder.from_export(start)
    programs = [example[view] for view in (1, 2) for example in views]
    logits = functional.normalize(encoder([example[0] for example in views], "mean"))
    logits = logits @ functional.normalize(encoder(programs, "mean")).T / 0.05
    # A hard negative of one text may be the answer to another.
    copies = torch.tensor([[n != m and other.equal(views[n][1]) for m, other in enumerate(programs)] for n in range(7)])
    assert copies.any()
    sides = (logits.masked_fill(copies, -torch.inf), logits[:, :7].T)
    check(sum(functional.cross_entropy(side, torch.arange(7)) for side in sides) / 2, encoder)


class LinkHead(nn.Module):
    def __init__(self, inputs):
        super().__init__()
        self.dense, self.output_layer = nn.Linear(inputs, 16), nn.Linear(16, 2)

    def forward(self, features):
        return self.output_layer(self.dense(features).tanh()).diff()[..., 0]


@pytest.mark.parametrize("architecture", ["siamese", "twin"])
def test_trace(step, architecture):
    start, views, check = step({**TASKS[architecture], "task.negatives": 1})
    code = StockEncoder.from_export(start)
    text = load(StockEncoder.from_export(start), start, "text_encoder") if architecture == "twin" else code
    head = LinkHead(48)
    head.similarity = nn.Parameter(torch.ones(1))
    load(head, start, "link_head")
    u, v = torch.broadcast_tensors(
        text([one[0] for one in views], "mean")[:, None], code([one[1] for one in views], "mean")
    )
    odds = head(torch.cat([v, u, (u - v).abs()], 2)) + head.similarity * (functional.cosine_similarity(u, v, 2) - 0.4)
    links = list(csv.reader((TRACE / "link_file").read_text().splitlines()))[1:]
    linked = torch.tensor([[[issue, commit] in links for _, commit in links] for issue, _ in links])
    hardest = odds.masked_fill(linked, -torch.inf).amax(1)
    check(
        functional.binary_cross_entropy_with_logits(
            torch.cat([odds.diagonal(), hardest]), 1.0 * (torch.arange(14) < 7)
        ),
        code,
        text,
        head,
    )


def test_the_cross_encoder(step):
    start, views, check = step(TASKS["cross"])
    encoder, head = StockEncoder.from_export(start), load(LinkHead(16), start, "link_head")
    links = {tuple(example[0].tolist()) for example in views}
    assert not any(tuple(view.tolist()) in links for example in views for view in example[1:])
    odds = torch.stack([head(encoder(example, "mean")) for example in views])
    negatives = torch.cat([odds[:, 1], odds[:, 2:].amax(1)])
    check((functional.softplus(-odds[:, 0]).mean() + functional.softplus(negatives).mean()) / 2, encoder, head)


@pytest.mark.parametrize("kind", [{}, LSTM])
def test_types(step, kind):
    start, _, check = step({**TYPING, **kind, "train.batch_size": 8, "data.max_length": 200})
    types = json.loads((start / "config.json").read_text())["task"]["types"]
    encoder = StockEncoder.from_export(start)
    head = load(
        nn.Sequential(nn.Linear(32 if kind else 16, 16), nn.ReLU(), nn.Linear(16, len(types))), start, "type_head"
    )
    pooled = []
    for (window,) in probe("windows", start, TYPES):
        states = encoder([torch.tensor(window["ids"])], "states")[0]
        pooled += [states[first] if kind else states[first:end].mean(0) for first, end in window["names"]]
    logits = head(torch.stack(pooled))
    truth = torch.tensor([types.index(word) for word in TYPES.read_text().split() if word.startswith("$")])
    check(functional.cross_entropy(logits, truth), encoder, head)

    assert [one["type"] for line in predict(start, TYPES) for one in line["types"]] == [
        types[n] for n in logits.argmax(1)
    ]
    scores, specific = evaluate(start, TYPES), truth != types.index("$any$")
    for k in (1, 5):
        hits = 1.0 * (logits.topk(k).indices == truth[:, None]).any(1)
        assert scores[f"acc_at_{k}"] == pytest.approx(hits.mean())
        assert scores[f"acc_at_{k}_without_any"] == pytest.approx(hits[specific].mean())


@pytest.mark.parametrize("settings", [{}, LSTM, {**LSTM, "decoder.kind": "lstm", "decoder.layers": 2}])
def test_decoders(step, settings):
    start, views, check = step({**SUMMARIES, **settings})
    writer = Writer.from_export(start)
    picked = [writer(source, target[:-1]).gather(1, target[1:, None]) for source, target in views]
    check(-torch.cat(picked).mean(), writer)


@pytest.mark.parametrize("settings", [{"train.micro_batch_tokens": 5000}, {**LSTM, "decoder.kind": "lstm"}])
def test_copying_and_label_smoothing(step, settings):
    start, views, check = step({**SUMMARIES, **COPYING, "train.batch_size": 12, **settings}, steps=30)
    writer = Writer.from_export(start)
    sides = zip(*(writer.with_and_without_copying(source, target[:-1]) for source, target in views), strict=True)
    mixed, written = (torch.cat(side) for side in sides)
    truth = torch.cat([target[1:] for _, target in views])
    check(0.9 * functional.nll_loss(mixed, truth) - 0.1 * written.mean(), writer)
    assert metrics(start.parents[2] / "run", "accuracy")[0][0] == pytest.approx(
        (mixed.argmax(1) == truth).double().mean()
    )


@pytest.mark.parametrize(
    ("decoder", "search"),
    [
        ({}, {}),
        ({"decoder.kind": "lstm"}, {}),
        (COPYING, {"length_penalty": 1.5}),
        ({**COPYING, "decoder.kind": "lstm"}, {"block_repeats": 1, "consensus": True, "length_penalty": 1}),
    ],
)
def test_beam_search(tmp_path, quick, decoder, search):
    shape = {**decoder, "decoder.max_length": 8, "model.width": 32, **{f"decoder.{key}": search[key] for key in search}}
    finetune(tmp_path / "run", {**quick, **NAMES, **shape, "train.steps": 40, "optimizer.lr": 1e-2})
    model = checkpoints(tmp_path / "run")[-1]
    writer, pieces = (
        Writer.from_export(model),
        sentencepiece.SentencePieceProcessor(model_file=str(model / "tokenizer.model")),
    )
    found = {beam: predict(model, DOCSTRINGS, "--beam", beam) for beam in (1, 4)}
    programs = [
        row["code"].replace(f" {line['name']}(", " x(")
        for row, line in zip(read_rows(DOCSTRINGS), found[1], strict=True)
    ]
    for beam, lines in found.items():
        assert [line["prediction"] for line in lines] == [
            writer.search(ids, pieces, beam, 8, **search) for ids in token_ids(model, programs)
        ]
    assert found[1] != found[4]
    assert len({len(line["prediction"]) for line in found[4]}) > 1


def test_every_device_searches_alike(tmp_path, device):
    settings = {**device, **NAMES, **COPYING, "model.width": 32, "train.steps": 40, "optimizer.lr": 1e-2}
    finetune(tmp_path / "run", settings)
    lines = predict(tmp_path / "run", DOCSTRINGS, "--device", device["run.device"])
    assert lines == predict(tmp_path / "run", DOCSTRINGS, "--device", "cpu")
    assert len({len(line["prediction"]) for line in lines}) > 1
