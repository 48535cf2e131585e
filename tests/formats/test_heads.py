"""The heads and decoders of ContraCode's and TraceBERT's fine-tuned models."""

import ast
import copy
import csv
import json
import os
from pathlib import Path

import pytest
import sentencepiece
import torch
from torch import nn

from harness import cognate, metrics, probe, write_config, write_rows
from released import (
    CONTRACODE_TOKENIZER,
    TEXTS,
    assert_same,
    contracode_encoder,
    contracode_ids,
    contracode_model,
    hugging_face_model,
    mean_states,
    save_contracode,
    scramble,
)
from stock_heads import Writer, transformer_decoder
from tiny_tokenizers import contracode_pieces
from tuning import NAMES, TRACE, TYPES, TYPING, finetune, predict

FROM_INIT = {"model.layers": None, "model.width": None, "data.max_length": 64}


@pytest.fixture
def programs(tmp_path):
    """Their file, and their ids by the tokenizer that lies beside it."""
    contracode_pieces(tmp_path / CONTRACODE_TOKENIZER)
    pieces = sentencepiece.SentencePieceProcessor(model_file=str(tmp_path / CONTRACODE_TOKENIZER))
    return write_rows(tmp_path / "rows.jsonl", [{"code": text} for text in TEXTS]), contracode_ids(pieces)


@pytest.mark.parametrize("kind", ["transformer", "lstm"])
def test_contracodes_types(tmp_path, programs, kind):
    model = contracode_model("encoder", kind)
    model.output = scramble(nn.Sequential(nn.Linear(32 if kind == "lstm" else 16, 20), nn.ReLU(), nn.Linear(20, 9)))
    path = save_contracode(tmp_path / "types.pth", model)
    assert "give its target_wl with --types" in cognate("predict", path, TYPES, status=2).stderr
    (tmp_path / "list").write_text("".join(f"${n}$\n" for n in range(9)))
    given = predict(path, TYPES, "--types", tmp_path / "list")
    (tmp_path / "list").rename(tmp_path / "target_wl")
    assert predict(path, TYPES) == given
    assert probe("types", path, programs[0]) == [
        model.output(model.encoder([ids], "states"))[0].argmax(1).tolist() for ids in programs[1]
    ]
    assert "new: nothing" in finetune(tmp_path / "run", {**TYPING, **FROM_INIT, "init": path}).stderr


def test_contracodes_names(tmp_path, programs):
    model = contracode_model("encoder")
    model.decoder = scramble(transformer_decoder(16, {"heads": 8, "feed_forward": 40, "layers": 3}))
    path, target = save_contracode(tmp_path / "names.pth", model), torch.tensor([1, 30, 40, 2])
    for ours, ids in zip(probe("follow", path, programs[0], *target.tolist()), programs[1], strict=True):
        theirs = Writer(model.encoder, model.decoder)(ids, target[:-1]).gather(1, target[1:, None])[:, 0]
        assert_same(ours["whole"], theirs)
        assert_same(ours["cached"], theirs)
    assert "new: nothing" in finetune(tmp_path / "run", {**NAMES, **FROM_INIT, "init": path}).stderr


def test_contracodes_names_from_an_lstm(tmp_path, programs, device):
    model = nn.Module()
    model.encoder, model.decoder = contracode_encoder("lstm", "hidden", 16, 8, 2), nn.LSTM(16, 16)
    model.decoder_c_0 = nn.Parameter(torch.randn(1, 1, 16))
    path, table = save_contracode(tmp_path / "names.pth", model), model.encoder.embedding.weight

    def log_probabilities(source, target):
        start = (model.encoder([source], "projection"), model.decoder_c_0[0])
        return (
            (model.decoder(table[target[:-1]] * 4, start)[0] @ table.T).log_softmax(1).gather(1, target[1:, None])[:, 0]
        )

    target = torch.tensor([1, 30, 40, 2])
    for ours, ids in zip(probe("follow", path, programs[0], *target.tolist()), programs[1], strict=True):
        assert_same(ours["whole"], log_probabilities(ids, target))
        assert_same(ours["cached"], log_probabilities(ids, target))
    assert len(predict(path, programs[0], "--device", device["run.device"])) == len(TEXTS)

    settings = {**device, **NAMES, **FROM_INIT, "init": path, "data.tokenizer": None, "model.dropout": 0}
    examples = probe("batch", write_config(tmp_path / "run", settings), 1)
    assert "new: nothing" in finetune(tmp_path / "run", settings).stderr
    loss = -torch.cat([log_probabilities(*map(torch.tensor, example["views"])) for example in examples]).mean()
    assert metrics(tmp_path / "run", "loss")[0][0] == pytest.approx(loss.item(), rel=1e-4)


@pytest.mark.skipif("CONTRACODE_FILES" not in os.environ, reason="CONTRACODE_FILES names no folder")
def test_heads_of_contracodes_own_classes(tmp_path):
    folder = Path(os.environ["CONTRACODE_FILES"])
    expected = json.loads((folder / "expected.json").read_text())
    rows = write_rows(tmp_path / "rows.jsonl", [{"code": program["code"]} for program in expected["programs"]])
    types, names = "types_transformer_legacy.pth", "names_transformer_zip.pth"
    assert probe("types", folder / types, rows) == [one["top_type_per_piece"] for one in expected[types]]
    for ours, theirs in zip(
        probe("follow", folder / names, rows, *expected["name_target_ids"]), expected[names], strict=True
    ):
        assert_same(ours["whole"], theirs["target_log_probs"])
        assert_same(ours["cached"], theirs["target_log_probs"])


@pytest.mark.parametrize("architecture", ["twin", "single"])
def test_tracebert(tmp_path, architecture):
    folder = tmp_path / "model"
    head = "Model" if architecture == "twin" else "ForSequenceClassification"
    model, library = hugging_face_model(folder, "Roberta", head, max_position_embeddings=514)
    library.no_truncation()
    (folder / "model.safetensors").unlink()
    issues, commits = (
        {row[0]: row for row in csv.reader((TRACE / name).read_text().splitlines())}
        for name in ("issue_file", "commit_file")
    )
    texts = {key: " ".join(row[1:3]).strip() for key, row in issues.items()}
    codes = {key: " ".join([row[1], *ast.literal_eval(row[2])]) for key, row in list(commits.items())[1:]}
    whole = nn.Module()
    if architecture == "twin":
        whole.cbert, whole.nbert = model, scramble(copy.deepcopy(model))
        whole.cls = scramble(nn.ModuleDict({"dense": nn.Linear(48, 16), "output_layer": nn.Linear(16, 2)}))
    else:
        whole.bert = model
    torch.save(whole.state_dict(), folder / "t_bert.pt")

    def logits(text, code):
        if architecture == "single":
            return model(torch.tensor([library.encode(text, code).ids])).logits[0]
        u, v = mean_states(whole.cbert, library, [code])[0], mean_states(whole.nbert, library, [text])[0]
        return whole.cls.output_layer(whole.cls.dense(torch.cat([u, v, (u - v).abs()])).tanh())

    _, *rows = csv.reader(cognate("predict", folder, TRACE).stdout.splitlines())
    assert len(rows) == 42
    assert_same(
        [float(row[2]) for row in rows],
        torch.cat([logits(texts[issue], codes[commit]).diff() for issue, commit, _ in rows]),
    )
