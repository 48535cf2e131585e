"""CodeXGLUE's code-to-text checkpoints, against stock PyTorch and against the outputs of its own classes."""

import json
import os
from pathlib import Path

import pytest
import torch
from torch import nn

from harness import cognate, probe, write_rows
from released import assert_same, embed, hugging_face_model, scramble
from tuning import SUMMARIES, finetune


class CodeToText(nn.Module):
    def __init__(self, encoder):
        super().__init__()
        self.encoder = encoder
        self.decoder = scramble(nn.TransformerDecoder(nn.TransformerDecoderLayer(16, 2, 40), 6))
        self.dense = nn.Linear(16, 16)
        self.lm_head = nn.Linear(16, encoder.config.vocab_size, bias=False)
        self.lm_head.weight = encoder.embeddings.word_embeddings.weight
        self.register_buffer("bias", torch.ones(8, 8).tril())

    @torch.no_grad()
    def forward(self, source, target):
        memory = self.encoder(torch.tensor([source]))[0][0]
        future = nn.Transformer.generate_square_subsequent_mask(len(target))
        states = self.decoder(self.encoder.embeddings(torch.tensor([target]))[0], memory, tgt_mask=future)
        return self.lm_head(self.dense(states).tanh())

    def greedy(self, source, end, steps):
        ids = source[:1]
        while len(ids) <= steps and (best := int(self(source, ids)[-1].argmax())) != end:
            ids.append(best)
        return ids[1:]


@pytest.fixture
def saved(tmp_path):
    encoder, library = hugging_face_model(tmp_path, "Roberta")
    model = CodeToText(encoder).eval()
    (tmp_path / "model.safetensors").unlink()
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    return model, library


def test_losses_and_outputs(tmp_path, saved):
    model, library = saved
    rows = [
        {"code": "def add ( a , b ) : return a + b", "target": "Adds two numbers .", "max_length": 12},
        {"code": "int f ( ) { }", "target": "A<pad> takes no position", "max_length": 12},
    ]
    for row, ours in zip(rows, probe("writing", tmp_path, write_rows(tmp_path / "rows.jsonl", rows)), strict=True):
        source, target = library.encode(row["code"]).ids, library.encode(row["target"]).ids
        assert_same(ours["loss"], nn.functional.cross_entropy(model(source, target[:-1]), torch.tensor(target[1:])))
        assert ours["output"] == model.greedy(source, source[-1], 10)
    (followed,) = probe("follow", tmp_path, write_rows(tmp_path / "one.jsonl", rows[1:]), *target)
    assert model.encoder.config.pad_token_id in target
    assert_same(followed["cached"], model(source, target[:-1]).log_softmax(1)[range(len(target) - 1), target[1:]])


def test_predict_takes_tokens_or_code_and_a_run_goes_on_from_it(tmp_path, saved, device):
    rows = [
        {"code_tokens": ["def", "f", "(", ")", ":", "pass"]},
        {"code": "def f():\n    pass  # later\n", "language": "python"},
    ]
    arguments = (tmp_path, write_rows(tmp_path / "rows.jsonl", rows), "--output-length", 8)
    first, second = cognate("predict", *arguments, "--device", device["run.device"]).stdout.splitlines()
    assert first.removeprefix("0\t") == second.removeprefix("1\t") != ""
    settings = {**device, **SUMMARIES, "init": tmp_path, "model.layers": None, "model.width": None}
    settings |= {"data.tokenizer": None, "data.max_length": 64, "decoder.copy": True}
    assert "new: copy_head;" in finetune(tmp_path / "run", settings).stderr


@pytest.mark.skipif("CODEXGLUE_FILES" not in os.environ, reason="CODEXGLUE_FILES names no folder")
def test_outputs_of_codexglues_own_classes(tmp_path):
    folder = Path(os.environ["CODEXGLUE_FILES"])
    expected = json.loads((folder / "expected.json").read_text())["rows"]
    lengths = {"source_length": 256, "target_length": 32, "max_length": 34}
    rows = [{"code": row["source"], "target": row["target"], **lengths} for row in expected]
    lines = probe("writing", folder, write_rows(tmp_path / "pairs.jsonl", rows))
    for theirs, ours in zip(expected, lines, strict=True):
        assert (ours["ids"], ours["target_ids"]) == (theirs["source_ids"], theirs["target_ids"])
        assert ours["output"] == theirs["greedy_ids"]
        assert_same(ours["loss"], theirs["loss"])
    cognate("export", folder, "-o", tmp_path / "export", "--max-length", 256)
    for pool, key in {"cls": "encoder_first", "mean": "encoder_mean"}.items():
        states = embed(tmp_path / "export", tmp_path, "--pool", pool, texts=[row["source"] for row in expected])
        assert_same(states, [row[key] for row in expected])
    rows = write_rows(tmp_path / "rows.jsonl", [{"code_tokens": row["code_tokens"]} for row in expected])
    written = cognate("predict", folder, rows, "--beam", 1, "--output-length", 34).stdout.split("\n")
    for theirs, line in zip(expected, written, strict=False):
        visible = "".join(letter for letter in theirs["greedy_text"] if " " < letter < "\x7f")
        assert "".join(letter for letter in line.split("\t")[1] if " " < letter < "\x7f") == visible
